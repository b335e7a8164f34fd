"""A funder's policy: who may compete, caps and minimums, and the order of the lottery."""
