"""Glance's API."""


def application():
    from glance.wsgi import api

    return api.application
