project: apiclient
title: Let callers pass extra headers
body: |
  Tracing needs a header of its own on some calls.

  ## Acceptance criteria

  - `build_request` sends the headers that a caller passes, beside the defaults
  - A caller's header overrides a default of the same name
files:
  client.py: |2
     from dataclasses import dataclass

     BASE_URL = "https://api.example.com"
     DEFAULT_HEADERS = {"accept": "application/json", "user-agent": "apiclient/2"}


     @dataclass(frozen=True)
     class Request:
         url: str
         headers: dict


    -def build_request(path, token=None):
    -    headers = dict(DEFAULT_HEADERS)
    +def _lowered(headers):
    +    return {name.lower(): value for name, value in headers.items()}
    +
    +
    +def build_request(path, token=None, extra_headers=None):
    +    headers = DEFAULT_HEADERS
    +    headers |= _lowered(extra_headers or {})
         if token:
             headers["authorization"] = f"Bearer {token}"
    -    return Request(BASE_URL + path, headers)
    +    return Request(BASE_URL + path, dict(sorted(headers.items())))
  test_client.py: |2
     import unittest

     from client import build_request


     class BuildRequestTest(unittest.TestCase):
         def test_token(self):
             self.assertEqual(build_request("/me", "t1").headers["authorization"], "Bearer t1")
    +
    +    def test_extra_header(self):
    +        headers = build_request("/me", extra_headers={"X-Trace": "7"}).headers
    +        self.assertEqual(headers["x-trace"], "7")
    +        self.assertEqual(headers["user-agent"], "apiclient/2")
    +
    +    def test_override(self):
    +        headers = build_request("/me", extra_headers={"Accept": "text/csv"}).headers
    +        self.assertEqual(headers["accept"], "text/csv")
defect:
  kind: correctness
  summary: The defaults are changed in place, so one call's headers and token reach later calls.
  places:
    - file: client.py
      quote: "headers = DEFAULT_HEADERS\n    headers |="
      fix: "headers = dict(DEFAULT_HEADERS)\n    headers |="
proof: |
  from client import build_request
  build_request("/me", "t1")
  assert "authorization" not in build_request("/public").headers
