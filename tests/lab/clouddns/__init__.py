"""A stand-in for Google Cloud DNS, which has no emulator. The real client library talks to it over HTTP."""
