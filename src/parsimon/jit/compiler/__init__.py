"""How kernels are compiled: once, in parallel where that helps, and into a cache."""
