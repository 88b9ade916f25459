"""What the table of samples does without a screen: views, search, selection and bulk edits."""
