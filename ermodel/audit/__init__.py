"""The checks behind `verify`. Each yields what differs, in sentences, and none refits."""
