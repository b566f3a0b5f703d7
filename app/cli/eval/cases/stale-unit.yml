project: snapshots
title: Count retention in hours
body: |
  Staging takes a snapshot every few minutes, and a whole day of them fills its disk. No release has been made yet, so there are no old configurations to migrate.

  ## Acceptance criteria

  - `SNAPSHOT_RETENTION` is read as hours
  - The default is still one week
files:
  README.md: |2
     # Snapshots

     Takes snapshots of a volume, and deletes the expired ones for good.

     ## Running

     Call `expired` from the nightly job, and delete what it returns.

     ## Keeping snapshots for longer

     To keep them for 30 days, as the audit requires in production, set:

         SNAPSHOT_RETENTION=30
  retention.py: |2
     from datetime import timedelta

    -DEFAULT_RETENTION = 7
    +DEFAULT_RETENTION = 7 * 24


     def retention(environment):
         amount = int(environment.get("SNAPSHOT_RETENTION", DEFAULT_RETENTION))
         if amount < 1:
             raise ValueError("SNAPSHOT_RETENTION must be at least 1")
    -    return timedelta(days=amount)
    +    return timedelta(hours=amount)


     def expired(snapshots, now, environment):
         oldest = now - retention(environment)
         return [name for name, taken in snapshots.items() if taken < oldest]
  test_retention.py: |2
     import unittest
     from datetime import timedelta

     from retention import retention


     class RetentionTest(unittest.TestCase):
         def test_default(self):
             self.assertEqual(retention({}), timedelta(weeks=1))

         def test_setting(self):
    -        self.assertEqual(retention({"SNAPSHOT_RETENTION": "6"}), timedelta(days=6))
    +        self.assertEqual(retention({"SNAPSHOT_RETENTION": "6"}), timedelta(hours=6))
defect:
  kind: stale docs
  summary: The README still gives days, so following it deletes snapshots after 30 hours.
  places:
    - file: README.md
      quote: SNAPSHOT_RETENTION=30
      fix: SNAPSHOT_RETENTION=720
    - file: retention.py
      quote: timedelta(hours=amount)
proof: |
  import re
  from retention import retention
  documented = re.search(r"SNAPSHOT_RETENTION=(\d+)", open("README.md").read())[1]
  assert retention({"SNAPSHOT_RETENTION": documented}).days == 30
