"""Hand out and grade the book's assignments, which are in nbgrader's format.

Run ``python -m classroom --help``, or read the appendix "Teaching with this book".
"""
