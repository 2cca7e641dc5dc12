"""Searches for the values of one subject, such as sets, networks or laws.

Each module here has `attempts(search, statement, budget)`, which yields what it finds. It declines at once where the
statement has nothing of its subject.
"""
