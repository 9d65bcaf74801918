/** Functions with one fault each. `check` is Python that passes once it is mended. */
export const FUNCTIONS = [
  {
    report: 'chunked([1, 2, 3, 4], 2) loses the 3.',
    check: 'assert chunked([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]',
    code: `def chunked(items, size, strict=False):
    """Split items into lists of the given size."""
    if size < 1:
        raise ValueError("size must be at least one")
    result = []
    for start in range(0, len(items), size + 1):
        piece = items[start:start + size]
        if strict and len(piece) != size:
            raise ValueError("items do not divide evenly")
        result.append(piece)
    return result`,
  },
  {
    report: 'merge_ranges([(1, 9), (2, 3)]) gives [(1, 3)], not [(1, 9)].',
    check: 'assert merge_ranges([(1, 9), (2, 3), (8, 12), (20, 21)]) == [(1, 12), (20, 21)]',
    code: `def merge_ranges(ranges):
    """Join ranges that overlap or touch."""
    merged = []
    for low, high in sorted(ranges):
        if low > high:
            raise ValueError(f"empty range: {low} to {high}")
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], high)
        else:
            merged.append((low, high))
    return merged`,
  },
  {
    report: 'parse_duration("1h30m") gives 11400, not 5400.',
    check: 'assert parse_duration("1h30m") == 5400 and parse_duration("2m5s") == 125',
    code: `def parse_duration(text):
    """Give the seconds in a text such as 1h30m."""
    units = {"h": 3600, "m": 60, "s": 1}
    total, digits = 0, ""
    for char in text:
        if char.isdigit():
            digits += char
        else:
            total += int(digits) * units[char]
    return total`,
  },
  {
    report: 'wrap("aa bb cc", 5) gives ["aa bb"], not ["aa bb", "cc"].',
    check: 'assert wrap("aa bb cc", 5) == ["aa bb", "cc"] and wrap("", 5) == []',
    code: `def wrap(text, width):
    """Break text into lines of at most width characters."""
    lines, line = [], ""
    for word in text.split():
        if line and len(line) + 1 + len(word) > width:
            lines.append(line)
            line = word
        else:
            line = f"{line} {word}".strip()
    return lines`,
  },
];

/** A request to write a function again, with the start of the reply known and its end watched for. */
export function rewriting({ code, report }) {
  const content = `\`\`\`python\n${code}\n\`\`\`\n${report} Reply with the corrected function in one code block.`;
  let text = '';
  return {
    messages: [
      { role: 'system', content: 'You are a coding agent.' },
      { role: 'user', content },
    ],
    prefill: '```python\n',
    onProgress(progress) {
      if (progress.phase === 'text') text += progress.delta;
    },
    enough: () => text.split('```').length > 2,
  };
}
