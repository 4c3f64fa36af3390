"""Compiling and caching kernels, the functions that run as machine code. All use of numba's internals is here.

`jit` has the decorators that mark kernels, and `bits` and `vectors` have operations for them to call. `cache` and
`cache_folders` keep machine code on disk. `pointers`, `addresses` and `callbacks` let kernels call functions that are
chosen at run time. `parts`, `line_numbers` and `intrinsics` extend numba's compiler for the other modules.
"""
