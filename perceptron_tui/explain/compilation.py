"""The note that every interface shows while Numba compiles."""

COMPILING_MESSAGE = "compiling the learning rule; this is needed only once"
