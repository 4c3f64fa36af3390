"""The catalogue of measures, against the registries and the manual."""

from ratings.methods import Method
from ratings.studies import choosing
from ratings_data.catalogue import MEASURES, Family, Ranks, measure_names
from simulate.experiments import experiment_names


def test_the_catalogue_lists_exactly_the_measures_that_exist():
    assert sorted(measure_names(Family.RESULTS)) == sorted([*Method.names(), "chess-share"])
    assert sorted(measure_names(Family.SELFPLAY)) == sorted([*experiment_names(), "selfplay-spread"])
    in_elo_points = [name for name in Method.names() if Method(name).traits.unit == "Elo points"]
    assert sorted(measure_names(ranks=Ranks.SPREAD)) == sorted(in_elo_points)


def test_every_measure_is_described_in_full():
    for measure in MEASURES.values():
        assert "" not in measure, measure.name
        assert "-" not in measure.plain_name
        assert measure.advice.endswith("?") == measure.recommended, measure.name


def test_the_manuals_tables_are_those_of_the_catalogue():
    page = choosing.PAGE.read_text(encoding="utf-8")
    assert choosing.with_current_tables(page) == page, "renew them with: python -m ratings.studies.choosing"
    assert [name for name in MEASURES if page.count(f"| [`{name}`](") != 1] == []
