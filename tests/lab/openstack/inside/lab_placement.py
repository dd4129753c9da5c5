"""Placement's API."""


def application():
    from placement.wsgi import api

    return api.application
