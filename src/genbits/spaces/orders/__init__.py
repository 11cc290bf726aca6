"""Orders: counting them, sorting under noise, and leaderboards from comparisons, ballots or scores."""
