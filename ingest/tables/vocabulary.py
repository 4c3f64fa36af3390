"""Every word that is known in a table's header. `headers` applies them, and the words of cells are in `values`.

A word only lets a shape propose a reading, which `judge` then tests against the cells. The ids of stored matches rest
on the columns that were read, so a new word must not give another reading to a table that loads without it.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ESCAPED = " (escaped)"  # ends the header of an exported column whose cells were guarded against spreadsheets

# --- Single words ---

# Each word, and its other spellings. Accents and letter case do not count.
SYNONYMS = {
    "player": "players p user spieler joueur joueurs jugador speler giocatore jogador spelare gracz pelaaja игрок "
    "competitor competitors participant participants contestant fighter driver racer athlete member members person "
    "entrant entrants bot agent model",
    "name": "names username nick nickname handle naam nom nombre nome namn имя",
    "team": "teams side sides pair mannschaft equipe equipo squadra lag ploeg команда",
    "partner": "teammate mate",
    "score": "scores ft fulltime счет",
    "points": "point pts pt vp vps punkte punten puntos pontos punti poang очки",
    "goals": "goal runs tore buts goles gols gol cups",
    "total": "gesamt summe totaal totale",
    "net": "profit winnings",
    "wins": "sets games legs frames racks satze",
    "rating": "ratings elo rtg mmr",
    "place": "places placing placement rank ranks ranking position pos finish finishing platz platzierung rang plaats",
    "result": "results outcome ergebnis resultat resultado risultato uitslag wynik результат",
    "winner": "winners winning won win victor victory sieger gewinner vainqueur gagnant ganador vincitore winnaar "
    "vencedor vinnare победитель",
    "loser": "losers losing lost lose looser defeated verlierer perdant perdedor perdente verliezer проигравший",
    "home": "host heim domicile local casa thuis hemma mandante",
    "away": "visitor visitors visiting guest road gast auswarts exterieur visitante ospite trasferta uit borta",
    "white": "weiss blancs blanc blancas bianco wit brancas белые",
    "black": "schwarz noirs noir negras nero zwart pretas черные",
    "red": "rot rouge rojo",
    "blue": "blau bleu azul",
    "opponent": "opponents opp opposition against gegner adversaire rival oponente tegenstander",
    "date": "datum fecha data дата",
    "time": "uhrzeit zeit heure hora ora tijd kickoff",
    "game": "spiel jeu juego gioco spel jogo игра",
    "match": "partie partida partita partido wedstrijd",
    "round": "rnd rd runde ronde ronda rodada jornada spieltag matchday journee giornata",
    "set": "satz leg frame",
    "id": "ids uuid",
    "number": "no nr num",
}
NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ABBREVIATIONS = {
    "fthg": "home goals",
    "ftag": "away goals",
    "hg": "home goals",
    "ag": "away goals",
    "gf": "goals",
    "ga": "opponent goals",
    "runnerup": "second",
    "gold": "first",
    "silver": "second",
    "bronze": "third",
}
# Patterns that are replaced before a header is split into words.
PHRASES = {
    r"tie.break": "tiebreak",
    r"victory.?points?": "points",
    r"runner.?up": "runnerup",
    r"full.?time": "final",
    r"\b(sets|games|legs|frames).won\b": "wins",
    r"\bsets(?=\[)": "set",
    r"^other.?players$|^others$": "losers",
    r"(?<![a-z])t ?(?=[12])": "team ",
    r"(?<![a-z])j(?=[1-4])": "player ",
}

# The words that tell the sides of a match apart, in families and in the order of their seats.
FAMILIES = {
    "colour": ("white", "black", "red", "blue", "yellow", "green", "orange", "purple", "dark", "light"),
    "venue": ("home", "away"),
    "wind": ("east", "south", "west", "north"),
    "hand": ("left", "right"),
    "challenge": ("challenger", "challenged", "challengee"),
    "letter": tuple("abcdefgh"),
    "opponent": ("self", "opponent"),
    "outcome": ("winner", "loser"),
    "ordinal": (*ORDINALS, "last"),
}
POSITIONS = _words(
    "partner attack attacker offense offence defense defence defender goalie keeper striker forward front back off def "
    "att"
)
NAMING = POSITIONS | _words("player name team id")
SCORING = ("wins", "score", "total", "net", "points", "goals")  # of several such columns, the first counts
UNITS_WON = _words(SYNONYMS["wins"])  # all of these mean wins, but a table may have several of them
FILLERS = _words("final full of the s is list end match game display ref for my scored number by")
DECIDERS = _words("tiebreak tiebreaker matchtiebreak supertiebreak mtb decider deciding")

# --- The usual headers of the roles ---

# Headers are written without spaces or signs, and those before a bar are preferred to those after it. `*score` stands
# for any other header whose words mean a score, and counts only for the shapes that ask for such headers.
ROLE_HEADERS = {
    "result": "gameresult matchresult | result results outcome result1 ftr res *result"
    " | winner winnername winnerid won win *won",
    "player": "playerid userid fideid idnumber | player playername username | name fullname nickname user *name"
    " | team *team | id",
    "place": "place placing placement finish finishposition finishingposition | rank position pos ranking *place",
    "score": "score finalscore | points pts vp victorypoints | total goals *score",
    "team": "team teamid teamname partnership *team",
    "seat": "seat turnorder playorder startposition",
    "rating": "rating elo elorating | currentrating currentelo rtg rtng glicko *rating",
    "games": "games gamesplayed numgames ngames | matches matchesplayed played gms",
    "deviation": "deviation ratingdeviation | rd",
    "date": "playedat asof datetime | date matchdate gamedate dateplayed playdate *date"
    " | utcdate tourneydate tournamentdate eventdate | timestamp createdat starttime startdate datum fecha"
    " | day when | year",
    "match": "matchid gameid *contest | match matchno matchnumber gameno gamenumber playid tableid"
    " | raceid race *match",
    "id": "storedid",
    "game": "game gamename boardgame *game",
    "round": "round *round",
    "event": "event tournament *event | eventname tournamentname tourneyname competition comp",
    "neutral": "neutral neutralsite neutralvenue neutralground",
    "length": "length matchlength",
    "handicap": "handicap",
    "time_control": "timecontrol",
    "variant": "variant",
    "draw": "isdraw istie drawn tied | draw tie",
    "low": "low",
    "high": "high",
    "players": "players",
}
USUAL = _words(" ".join(ROLE_HEADERS.values()) + " loser home away white black player1 team1")

# In the usual headers of two sides, `{}` stands for either word of one of these pairs.
SEATED_PAIRS = (
    ("1", "2"),
    ("a", "b"),
    ("one", "two"),
    ("first", "second"),
    ("home", "away"),
    ("home", "visitor"),
    ("white", "black"),
)
WINNING_PAIRS = (("winner", "loser"), ("winning", "losing"), ("won", "lost"), ("w", "l"))
SIDE_IDS = "{}id player{}id {}playerid team{}id {}teamid p{}id"
SIDE_NAMES = (
    "player{} {}player team{} {}team p{} model{} player{}name {}name name{} {}teamname team{}name p{}name {}username"
    " | {}"
)
SIDE_HEADERS = {
    "score": "score{} {}score player{}score team{}score p{}score {}teamscore scoreplayer{}"
    " | goals{} {}goals points{} {}points pts{} {}pts player{}points p{}points {}discs",
    "rating": "rating{} {}rating elo{} {}elo player{}rating player{}elo p{}rating",
}
# The usual headers of a table of players and their opponents.
OPPONENT_HEADERS = {
    "player1": "player name | team",
    "player2": "opponent opp",
    "score1": "score points goalsfor",
    "score2": "opponentscore oppscore",
}

# --- Columns beside the players and the result ---

MATCH_WORDS = _words("night session hand deal heat table pod play game match race")
OCCASIONS = _words("date game match round week night session hand deal day race event number")
COUNTS = _words("count times freq frequency occurrences quantity repeats anzahl")
POSSIBLE_COUNTS = _words("n weight games matches wins ngames numgames gamesplayed")
TALLIES = _words("played p pld gp mp won wins w lost losses l drawn draws d")
TOTALS = _words("total final net overall sum adjusted")
NOT_A_SCORE = _words("rating place id number round year season age seed date time week odds")
OTHER_DATES = _words("birth born dob birthday birthdate joined registered modified deadline")
TIME_WORDS = _words("time start started kick off ko at hour of day local utc match game played")
STATUS = _words("status state note notes comment comments remark remarks termination score")
UNPLAYED_IF_YES = _words(
    "walkover wo forfeit forfeited isforfeit bye isbye cancelled canceled postponed incomplete void voided abandoned "
    "ignored deleted"
)
UNPLAYED_IF_NO = _words("played completed complete finished isplayed iscompleted isfinished")
CHAMPIONS = _words("champion champ")
# Those who stand beside a match, and places, which may share the names of those who play.
BYSTANDERS = _words(
    "referee ref umpire arbiter judge scorer scorekeeper recorder reporter reported by witness dealer host location "
    "venue ground stadium city country site place club school owner author organiser organizer next bye"
)
# What an id beside a player may stand for, other than the player.
NOT_PEOPLE = BYSTANDERS | _words("event tournament season league row entry deck character hero faction race car horse")
# Headers over numbers that are nobody's score.
MEASURES = _words(
    "duration minutes mins min hours length year month week season night session table hand deal board level turns "
    "rounds moves count index average avg mean median sum diff difference margin pot stake buyin rake price value "
    "amount cost age attendance played losses draws drawn ties percent rate open close high low volume unnamed column "
    "note notes comment comments location venue"
)
ALSO_NAMES = _words("nick victor guest tore min")  # words of headers that people are called too
GIVEN_NAMES = _words("firstname givenname forename first vorname prenom")
SURNAMES = _words("lastname familyname surname last nachname")

# The games that are won by the lowest score, spelt as headers are.
LOWEST_WINS = _words("golf minigolf miniaturegolf crazygolf discgolf footgolf hearts nothanks skyjo cabo yaniv")

# --- Ratings ---

RATING_PATTERN = "rating|rtng|glicko|trueskill|openskill|рейтинг|wertung"  # searched for within a header
VAGUE_RATING = _words("grade skill strength mu standard classical rapid blitz bullet")
RATING_WORDS = VAGUE_RATING | _words("rating dwz gor whr ngz")
STANDARD_RATING = _words("standard std classical classic regular current overall final new latest now post end score")
LESSER_RATING = _words(
    "peak max maximum best top high highest min minimum low lowest previous prev old pre start starting initial avg "
    "average mean performance perf rapid blitz bullet quick offense offensive off defense defensive def"
)
NOT_A_RATING = _words(
    "change diff difference delta gain gained place deviation dev round sigma sd se error uncertainty variance "
    "volatility wins count number date year period k lower upper ci id opponent percentile"
)
PERIODS = _words("date year month season period timestamp list")

# --- Money ---

# Patterns of whole headers, without spaces, signs or a currency.
MONEY_HEADERS = {
    "profit": "(net|total|session)?(profit|pnl|pandl|profit(or|and)?loss|gainloss)(es|s)?|gewinnverlust|lucro",
    "net": "net(to|result|amount|win|won|winnings|gain|earnings|chips|total)?(bbs?)?|pl|amount(won)?|winloss|wonlost",
    "signed": "result|resultat|resultado|ergebnis|score|total|balance|saldo|bilanz|money|cash|outcome",
    "prize": "(total|cash)?(prize|winning|payout|earning|payoff|return)s?(money|won|(non)?ticket)?|won|amountwon|gewinn"
    "|preisgeld|gains?|premios?|bount(y|ies)(won|winnings)",
    "bounty": "bount(y|ies)",  # this column may count them instead
    "cash_out": "(total)?(cash(ed)?outs?|buyouts?|out|auszahlung)|(final|end|ending)?stack",
    "buy_in": "(total)?(buyins?|boughtin|cashin|in|invested|cost|einsatz|einzahlung|mise)(amount)?",
    "entry": "entry(fees?|cost)?|startgeld",
    "fee": "fees?",
    "more": "(rebuy|addon|reentry|reentrie|topup)s?(cost|amount)?",
    "stake": "stakes?|blinds|bigblind|bb|wager|bet",
    "rake": "(total)?rake|commission",
    "currency": "currency(code)?|ccy|wahrung|währung|devise|moneda",
}
# What some headers mean in a table of money, in the terms of ROLE_HEADERS.
LEDGER_HEADERS = {
    "*contest": "(contest|tournament|tourney|event|session|night)(id|key|no|nr|number)",
    "*event": "contest(name)?|title|tourney|turnier|tournoi|torneo|session|night",
    "*name": "who|entryname|screenname|account|manager|bettor|punter",
}
PART_OF_RETURN = "bount|(?<!non)ticket|stack"
BLINDS = "stakes|blinds|bigblind|bb"
SESSION_COUNT = "(no|numberof)?(sessions|nights|games|tournaments|contests)(played)?|played"
BALANCES = _words("balance saldo bilanz total bankroll")
