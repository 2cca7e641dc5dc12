"""Provers for claims about finite structures, networks and exact linear algebra."""
