"""Measure work by counting calls, which no busy machine can change."""

import cProfile


def calls_made(function, *arguments):
    with cProfile.Profile() as profile:
        function(*arguments)
    return sum(entry.callcount for entry in profile.getstats())
