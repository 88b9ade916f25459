"""Update rules, the training loop, and the learners that run them. Start with rules.py and loop.py."""
