"""A program as text for LLVM, the compiler inside numba.

Each function takes four whole numbers and returns one. A result below 0 is an error: -1 for the first of the
translator's failures, -2 for the second, and so on.
"""

from collections import Counter

from simulate.scripts.translator.code import ARGUMENTS, CELL, DATA, END, PLAN, TOP, Address, Block, Operand, reachable
from simulate.scripts.translator.program import Translation

# Cells of scratch memory. They are on the stack, which has only 2 MB on Windows, so calls within a call share them.
SCRATCH = 3 * 2**16


def _on_floats(instructions: str) -> str:
    """Return an operation that works out the float %z from its operands as the floats %x and %y."""
    return (
        "%x = bitcast i64 {0} to double; %y = bitcast i64 {1} to double; " + instructions + "; bitcast double %z to i64"
    )


def _on_float(function: str) -> str:
    return (
        f"%x = bitcast i64 {{0}} to double; %z = call double @llvm.{function}.f64(double %x); bitcast double %z to i64"
    )


_POINTER = "%p = inttoptr i64 {0} to ptr; "
_FLOORED = (  # %f says that the remainder %m has the wrong sign for Python
    "%m = srem i64 {0}, {1}; %s = xor i64 %m, {1}; %n = icmp slt i64 %s, 0; "
    "%i = icmp ne i64 %m, 0; %f = and i1 %n, %i; "
)

# The instructions of each operation, with {0} for its first operand. The last one gives its result.
_OPERATIONS = {
    **{name: f"{name} i64 {{0}}, {{1}}" for name in ("add", "sub", "mul", "and", "or", "xor")},
    **{name: f"%c = icmp {name} i64 {{0}}, {{1}}; zext i1 %c to i64" for name in ("eq", "ne", "slt", "sle", "ult")},
    **{name: _on_floats(f"%z = {name} double %x, %y") for name in ("fadd", "fsub", "fmul", "fdiv")},
    **{name: _on_float(name) for name in ("trunc", "floor", "ceil", "roundeven", "log")},
    **{
        name: f"%x = bitcast i64 {{0}} to double; %y = bitcast i64 {{1}} to double; %c = fcmp {test} double %x, %y; "
        "zext i1 %c to i64"
        for name, test in {"feq": "oeq", "fne": "une", "flt": "olt", "fle": "ole"}.items()
    },
    "fpow": _on_floats("%z = call double @llvm.pow.f64(double %x, double %y)"),
    "ffloordiv": _on_floats("%q = fdiv double %x, %y; %z = call double @llvm.floor.f64(double %q)"),
    "fmod": _on_floats(
        "%q = fdiv double %x, %y; %w = call double @llvm.floor.f64(double %q); %v = fmul double %w, %y; "
        "%z = fsub double %x, %v"
    ),
    "float": "%z = sitofp i64 {0} to double; bitcast double %z to i64",
    "int": "%x = bitcast i64 {0} to double; call i64 @llvm.fptosi.sat.i64.f64(double %x)",
    "move": "add i64 {0}, 0",
    "select": "%c = icmp ne i64 {0}, 0; select i1 %c, i64 {1}, i64 {2}",
    "div": _FLOORED + "%q = sdiv i64 {0}, {1}; %d = zext i1 %f to i64; sub i64 %q, %d",
    "mod": _FLOORED + "%d = select i1 %f, i64 {1}, i64 0; add i64 %m, %d",
    "shl": "%b = and i64 {1}, 63; shl i64 {0}, %b",
    "shr": "%b = call i64 @llvm.umin.i64(i64 {1}, i64 63); ashr i64 {0}, %b",
    "shlfits": "%b = call i64 @llvm.umin.i64(i64 {1}, i64 63); %l = shl i64 {0}, %b; %r = ashr i64 %l, %b; "
    "%c = icmp eq i64 %r, {0}; zext i1 %c to i64",
    "mulfits": "%m = call {{i64, i1}} @llvm.smul.with.overflow.i64(i64 {0}, i64 {1}); "
    "%o = extractvalue {{i64, i1}} %m, 1; select i1 %o, i64 0, i64 1",
    "pow": "call i64 @power(i64 {0}, i64 {1})",
    "powfits": "%x = sitofp i64 {0} to double; %y = sitofp i64 {1} to double; "
    "%z = call double @llvm.pow.f64(double %x, double %y); %a = call double @llvm.fabs.f64(double %z); "
    "%c = fcmp olt double %a, 0x43E0000000000000; zext i1 %c to i64",
    "ctpop": "call i64 @llvm.ctpop.i64(i64 {0})",
    "scramble": "%a = add i64 {0}, -7046029254386353131; %b = lshr i64 %a, 30; %c = xor i64 %a, %b; "
    "%d = mul i64 %c, -4658895280553007687; %e = lshr i64 %d, 27; %f = xor i64 %d, %e; "
    "%g = mul i64 %f, -7723592293110705685; %h = lshr i64 %g, 31; %i = xor i64 %g, %h; lshr i64 %i, 1",
    "load": _POINTER + "load i64, ptr %p, align 8",
    "size": _POINTER + "load i64, ptr %p, align 8, !invariant.load !{{}}",
    "follow": _POINTER + "%d = load i64, ptr %p, align 8; %a = add i64 {0}, %d; %c = icmp eq i64 %d, 0; "
    "select i1 %c, i64 0, i64 %a",
    "distance": "%d = sub i64 {1}, {0}; %c = icmp eq i64 {1}, 0; select i1 %c, i64 0, i64 %d",
    "store": _POINTER + "store i64 {1}, ptr %p, align 8; add i64 0, 0",
    "clear": _POINTER + "%n = shl i64 {1}, 3; call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 0); add i64 0, 0",
    "copy": _POINTER + "%q = inttoptr i64 {1} to ptr; %n = shl i64 {2}, 3; "
    "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 0); add i64 0, 0",
}

_POWER = """
define internal i64 @power(i64 %base, i64 %exponent) {
entry:
  br label %loop
loop:
  %result = phi i64 [1, %entry], [%product, %loop]
  %left = phi i64 [%exponent, %entry], [%fewer, %loop]
  %product = mul i64 %result, %base
  %fewer = sub i64 %left, 1
  %done = icmp sle i64 %left, 0
  br i1 %done, label %end, label %loop
end:
  ret i64 %result
}"""


def module_text(program: Translation, plan_cells: int) -> str:
    """Return the program's functions, its constants, and room for a table of sizes with so many cells."""
    data = ", ".join(f"i64 {cell}" for cell in program.data)
    parts = [
        f"@plan = global [{plan_cells} x i64] zeroinitializer",
        f"@data = internal constant [{len(program.data)} x i64] [{data}]",
        _POWER,
    ]
    parts += [_Function(program, name, entry).text() for name, entry in program.functions.items()]
    return "\n".join(parts)


class _Function:
    """The text of one function. A register that is set once and used in that block alone needs no memory."""

    def __init__(self, program: Translation, name: str, entry: Block) -> None:
        self._program, self._name, self._entry = program, name, entry
        self._blocks = reachable([entry])
        self._lines: list[str] = []
        self._in_memory = {TOP}
        for block in self._blocks:
            set_here: set[Operand | None] = {*ARGUMENTS, END, PLAN, DATA}
            for step in [*block.steps, None]:
                operands = step.operands if step else [block.selector]
                self._in_memory.update(used for used in operands if isinstance(used, str) and used not in set_here)
                set_here.add(step and step.target)
        settings = Counter(step.target for block in self._blocks for step in block.steps if step.target)
        self._in_memory.update(register for register, count in settings.items() if count > 1)

    def text(self) -> str:
        """Return the function for outside callers, and its body, which is also given the free scratch memory."""
        arguments = ", ".join(f"i64 %{name}" for name in ARGUMENTS)
        body = f"@{self._name}.body({arguments}, i64 %bottom, i64 %{END})"
        lines = self._lines
        lines += [
            f"define i64 @{self._name}({arguments}) nounwind {{",
            f"%scratch = alloca [{SCRATCH} x i64]",
            "%bottom = ptrtoint ptr %scratch to i64",
            f"%{END} = add i64 %bottom, {SCRATCH * CELL}",
            f"%result = call i64 {body}",
            "ret i64 %result",
            "}",
            f"define internal i64 {body} nounwind {{",
            f"%{PLAN} = ptrtoint ptr @plan to i64",
            f"%{DATA} = ptrtoint ptr @data to i64",
        ]
        for register in sorted(self._in_memory):
            lines += [f"%{register} = alloca i64", f"store i64 {'%bottom' if register == TOP else 0}, ptr %{register}"]
        lines.append(f"br label %b{self._entry.number}")
        for block in self._blocks:
            self._block(block)
        return "\n".join([*lines, "}"])

    def _operand(self, operand: Operand) -> str:
        if isinstance(operand, int):
            return str((operand + 2**63) % 2**64 - 2**63)
        name = f"%t{len(self._lines)}"
        if isinstance(operand, Address):
            self._lines.append(f"{name} = add i64 %{DATA}, {self._program.addresses[operand.number] * CELL}")
        elif operand in self._in_memory:
            self._lines.append(f"{name} = load i64, ptr %{operand}")
        else:
            return f"%{operand}"
        return name

    def _return_unless(self, condition: str, result: str) -> None:
        label = f"c{len(self._lines)}"
        self._lines += [
            f"%{label}.holds = {condition}",
            f'br i1 %{label}.holds, label %{label}, label %{label}.fails, !prof !{{!"branch_weights", i32 999, i32 1}}',
            f"{label}.fails:\nret i64 {result}\n{label}:",
        ]

    def _block(self, block: Block) -> None:
        lines = self._lines
        lines.append(f"b{block.number}:")
        for target, operation, given, note in block.steps:
            operands = [self._operand(operand) for operand in given]
            result = f"%v{len(lines)}" if target in self._in_memory else f"%{target}"
            if operation == "check":
                self._return_unless(f"icmp ne i64 {operands[0]}, 0", str(-1 - note))
            elif operation == "call":
                free_scratch = [self._operand(TOP), self._operand(END)]
                arguments = ", ".join(f"i64 {operand}" for operand in [*operands, 0, 0, 0][:4] + free_scratch)
                lines.append(f"{result} = call i64 @{note}.body({arguments}) noinline")
                self._return_unless(f"icmp sge i64 {result}, 0", result)
            else:
                *first, last = _OPERATIONS[operation].replace("%", f"%i{len(lines)}").format(*operands).split("; ")
                lines += [*first, f"{result} = {last}"]
            if target in self._in_memory:
                lines.append(f"store i64 {result}, ptr %{target}")
        selector = self._operand(block.selector)
        if not block.exits:
            lines.append(f"ret i64 {selector}")
        else:
            cases = " ".join(f"i64 {index}, label %b{exit.number}" for index, exit in enumerate(block.exits[:-1]))
            lines.append(f"switch i64 {selector}, label %b{block.exits[-1].number} [{cases}]")
