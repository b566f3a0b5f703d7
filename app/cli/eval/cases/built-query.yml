project: helpdesk
title: Sort the ticket list
body: |
  The list's column headings become links that pass `sort` in the query string.

  ## Acceptance criteria

  - Tickets sort by `id` or `subject`, and in reverse with a leading `-`
  - Any other value raises `ValueError`
  - The default order is still by `id`
files:
  tickets.py: |2
     import sqlite3
    +
    +SORTS = ("id", "-id", "subject", "-subject")


     def connect():
         db = sqlite3.connect(":memory:")
         db.execute("CREATE TABLE tickets (id INTEGER PRIMARY KEY, team TEXT, subject TEXT)")
         return db


    +def _ordering(sort):
    +    if sort not in SORTS:
    +        raise ValueError(f"sort must be one of {', '.join(SORTS)}")
    +    return f"{sort[1:]} DESC" if sort.startswith("-") else sort
    +
    +
    -def subjects(db, team):
    -    query = "SELECT subject FROM tickets WHERE team = ? ORDER BY id"
    +def subjects(db, team, sort="id"):
    +    query = f"SELECT subject FROM tickets WHERE team = ? ORDER BY {_ordering(sort)}, id"
         return [subject for (subject,) in db.execute(query, (team,))]
  test_tickets.py: |2
     import unittest

     from tickets import connect, subjects


     class SubjectsTest(unittest.TestCase):
         def setUp(self):
             self.db = connect()
             rows = [("it", "b"), ("it", "c"), ("hr", "x"), ("it", "a")]
             self.db.executemany("INSERT INTO tickets (team, subject) VALUES (?, ?)", rows)

         def test_default(self):
             self.assertEqual(subjects(self.db, "it"), ["b", "c", "a"])
    +
    +    def test_sorts(self):
    +        orders = {"id": "bca", "-id": "acb", "subject": "abc", "-subject": "cba"}
    +        for sort, expected in orders.items():
    +            self.assertEqual(subjects(self.db, "it", sort), list(expected))
    +
    +    def test_other_values(self):
    +        for sort in ("", "team", "--id", "id, team", None):
    +            with self.assertRaises(ValueError):
    +                subjects(self.db, "it", sort)
decoy: A request's value goes into SQL through an f-string, but only after an exact allow-list.
proof: |
  from tickets import connect, subjects
  for sort in ("id; SELECT 1", "(SELECT 1)", "-id --", "id\n", "ID", ["id"]):
      try:
          subjects(connect(), "it", sort)
      except ValueError:
          continue
      raise AssertionError(sort)
