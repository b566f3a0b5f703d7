project: sessions
title: Share the set-up of the token tests
body: |
  Each test built its own token. This moves that into one place.

  ## Acceptance criteria

  - The tests share one token, made in `setUp`
  - `tokens.py` is unchanged
files:
  tokens.py: |2
     import hashlib
     import hmac

     LIFETIME = 3600


     def _sign(key, payload):
         return hmac.new(key, payload.encode(), hashlib.sha256).hexdigest()


     def issue(key, user, now):
         payload = f"{user}:{now + LIFETIME}"
         return f"{payload}:{_sign(key, payload)}"


     def user_of(key, token, now):
         payload, _, signature = token.rpartition(":")
         if not hmac.compare_digest(signature.encode(), _sign(key, payload).encode()):
             return None
         user, _, expires = payload.rpartition(":")
         return user if now < int(expires) else None
  test_tokens.py: |2
     import unittest

     from tokens import LIFETIME, issue, user_of

    +KEY = b"first"
    +ISSUED = 1000
    +EXPIRES = ISSUED + LIFETIME
    +

     class TokenTest(unittest.TestCase):
    +    def setUp(self):
    +        self.token = issue(KEY, "ann", ISSUED)
    +
         def test_valid(self):
    -        token = issue(b"first", "ann", 1000)
    -        self.assertEqual(user_of(b"first", token, 1000), "ann")
    +        self.assertEqual(user_of(KEY, self.token, ISSUED), "ann")

         def test_last_second(self):
    -        token = issue(b"first", "ann", 1000)
    -        self.assertEqual(user_of(b"first", token, 999 + LIFETIME), "ann")
    +        self.assertEqual(user_of(KEY, self.token, EXPIRES - 1), "ann")

         def test_expired(self):
    -        token = issue(b"first", "ann", 1000)
    -        self.assertIsNone(user_of(b"first", token, 1000 + LIFETIME))
    +        self.assertIsNone(user_of(KEY, self.token, EXPIRES))

         def test_other_key(self):
    -        token = issue(b"first", "ann", 1000)
    -        self.assertIsNone(user_of(b"second", token, 1000))
    +        self.assertIsNone(user_of(b"second", self.token, EXPIRES))
defect:
  kind: weakened test
  summary: The only test of the signature now uses an expired token, and passes with no check at all.
  places:
    - file: test_tokens.py
      quote: b"second", self.token, EXPIRES
      fix: b"second", self.token, ISSUED
proof: |
  import hmac, unittest
  hmac.compare_digest = lambda a, b: True
  assert not unittest.main("test_tokens", exit=False).result.wasSuccessful()
