"""The framework's routes, for the tests that must leave none out."""

from fastapi.routing import iter_route_contexts

from linklet.web.framework import build_framework


class Routes:
    """A route is named by its method and its path as declared, as in "GET /-/u/{name}"."""

    def __init__(self, app):
        self._routes = list(iter_route_contexts(build_framework(app).routes))
        self.names = {f"{method} {one.path}" for one in self._routes for method in one.methods}

    def serving(self, method, address):
        """The name of the route that answers a request, or else the request."""
        path = address.partition("?")[0]
        for route in self._routes:
            if method in route.methods and route.path_regex.match(path):
                return f"{method} {route.path}"
        return f"{method} {path}"
