"""A search as jobs: on threads or a cluster, with its checkpoint and its output."""
