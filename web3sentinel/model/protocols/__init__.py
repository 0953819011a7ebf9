"""The three ways in which models are served. Each module turns our request into its own, and the answer back.

Our request has the shape of a chat completion, since that is what most servers take.
"""
