"""Machine code from LLVM's text, which Python and kernels can both call."""

import contextlib
import ctypes
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding, ir
from numba.core import cgutils

from simulate.atomic_files import atomic_write
from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import INT, INTS, Ints

Native = Callable[[int, int, int, int], int]

_C_TYPE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)
_CHECKSUM_BYTES = 32


class Assembly:
    """A compiled module whose functions each take four whole numbers, and return one.

    `name` must be the same in every process, and another for every module. The code is kept in `folder`, if given.
    """

    def __init__(self, name: str, text: str, folder: Path | None) -> None:
        self._name = name
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        processor, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
        target = binding.Target.from_triple(binding.get_process_triple())
        machine = target.create_target_machine(processor, features, opt=2, jit=True)
        key = hashlib.sha256(repr((text, processor, features, llvmlite.__version__)).encode()).hexdigest()
        path = folder / f"script-{key[:24]}.nbc" if folder else None
        code = _read(path) if path else None
        if code is None:
            code = _compile(text, machine)
            if path:
                with contextlib.suppress(OSError), atomic_write(path) as file:
                    file.write(hashlib.sha256(code).digest() + code)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def variable(self, name: str) -> int:
        """Return the address of a global variable."""
        return int(self._engine.get_global_value_address(name))

    def function(self, name: str) -> Native:
        """Return a function for Python and for kernels. These refer to it by name, so that they can be cached."""
        location, symbol = self._engine.get_function_address(name), f"{self._name}.{name}"
        binding.add_symbol(symbol, location)
        from_python = _C_TYPE(location)

        def call(first: int, second: int, third: int, fourth: int) -> int:
            return int(from_python(first, second, third, fourth))

        def emit(context: Any, builder: Any, *arguments: Any) -> Any:
            word = ir.IntType(64)
            callee = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, [word] * 4), symbol)
            return builder.call(callee, arguments)

        call.__name__ = symbol
        return intrinsic(INT(INT, INT, INT, INT), emit)(call)


def _read(path: Path) -> bytes | None:
    """Return the code in a file, unless that is missing or damaged."""
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if content[:_CHECKSUM_BYTES] == hashlib.sha256(content[_CHECKSUM_BYTES:]).digest():
            return content[_CHECKSUM_BYTES:]
    return None


def _compile(text: str, machine: Any) -> bytes:
    module = binding.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


def _emit_address(context: Any, builder: Any, array: Any) -> Any:
    return builder.ptrtoint(context.make_array(INTS)(context, builder, array).data, ir.IntType(64))


@intrinsic(INT(INTS), _emit_address)
def address(array: Ints) -> int:
    """Return the address of an array's first cell."""
    return int(array.ctypes.data)
