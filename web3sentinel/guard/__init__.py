"""The proxy that all of a context's traffic goes through, and that lets no send out."""
