/** A word as a POSIX shell reads it back, whatever it holds. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shellLine(words: string[]): string {
  return words.map(shellWord).join(" ");
}
