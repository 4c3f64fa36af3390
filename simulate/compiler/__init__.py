"""Compiling and caching kernels, the functions that run as machine code. All use of numba's internals is here.

`jit` has the decorators that mark kernels, and `bits`, `vectors` and `local_arrays` have operations for them to call.
`cache` and `cache_folders` keep machine code on disk. `pointers`, `addresses` and `callbacks` let kernels call
functions that are chosen at run time. `parts`, `line_numbers`, `intrinsics` and `tuning` extend numba's compiler.
"""
