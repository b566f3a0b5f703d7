# The manifest from which `planloom serve` registers a GitHub App.
name: Planloom
description: Label an issue; get back one reviewed, green pull request.
public: false

default_permissions:
  actions: write
  administration: read
  checks: write
  contents: write
  issues: write
  metadata: read
  pull_requests: write
  statuses: read
  workflows: write

default_events:
  - check_run
  - issue_comment
  - issues
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - pull_request_review_thread
  - push
  - repository
  - status
  - workflow_run
