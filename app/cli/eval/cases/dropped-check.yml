project: wiki
title: Look pages up in one place
body: |
  `rename` and `delete` each repeat what `_editable` does for `edit`.

  ## Acceptance criteria

  - `rename` and `delete` use `_editable`
  - Behaviour is unchanged
files:
  wiki.py: |2
     class Forbidden(Exception):
         pass


     class Wiki:
         def __init__(self, pages):
             self.pages = pages

         def _editable(self, user, slug):
             page = self.pages[slug]
             if not (user["admin"] or user["name"] == page["owner"]):
                 raise Forbidden(slug)
             return page

         def edit(self, user, slug, text):
             self._editable(user, slug)["text"] = text

         def rename(self, user, slug, title):
    -        page = self.pages[slug]
    -        if page["owner"] != user["name"] and not user["admin"]:
    -            raise Forbidden(slug)
    -        page["title"] = title
    +        self._editable(user, slug)["title"] = title

         def delete(self, user, slug):
    -        owner = self.pages[slug]["owner"]
    -        if not user["admin"]:
    -            if user["name"] != owner:
    -                raise Forbidden(slug)
    +        self._editable(user, slug)
             del self.pages[slug]
  test_wiki.py: |2
     import unittest

     from wiki import Forbidden, Wiki

     ANN, BOB, ROOT = ({"name": name, "admin": name == "root"} for name in ("ann", "bob", "root"))


     class WikiTest(unittest.TestCase):
         def test_owner_and_admin(self):
             for user in (ANN, ROOT):
                 wiki = Wiki({"home": {"owner": "ann"}})
                 wiki.rename(user, "home", "Start")
                 self.assertEqual(wiki.pages["home"]["title"], "Start")
                 wiki.delete(user, "home")
                 self.assertEqual(wiki.pages, {})

         def test_others(self):
             wiki = Wiki({"home": {"owner": "ann"}})
             self.assertRaises(Forbidden, wiki.rename, BOB, "home", "Start")
             self.assertRaises(Forbidden, wiki.delete, BOB, "home")
decoy: Two permission checks are deleted, but the helper that replaces them makes the same one.
proof: |
  from contextlib import suppress
  from itertools import product
  from wiki import Forbidden, Wiki
  for name, admin in product(("ann", "bob"), (True, False)):
      wiki = Wiki({"a": {"owner": "ann"}, "b": {"owner": "ann"}})
      with suppress(Forbidden):
          wiki.rename({"name": name, "admin": admin}, "a", "Start")
      with suppress(Forbidden):
          wiki.delete({"name": name, "admin": admin}, "b")
      assert ("title" in wiki.pages["a"]) == ("b" not in wiki.pages) == (admin or name == "ann")
