"""The verdicts in plain words.

`story.stories` and `overview` give plain strings, which hold untrusted text: whoever shows them
escapes them, as `terminal` does.
"""
