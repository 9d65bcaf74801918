/** A pattern for exactly `text`, which JavaScript, ripgrep and Go read alike. */
export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
