"""The visual audit: evidence first, then two models that only advise."""
