from difflib import SequenceMatcher


def matched_length(a: str, b: str) -> int:
    return sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
