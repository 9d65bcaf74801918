import { matchPaths, mention, mentionQuery } from '../../mentions.ts';
import { h, setChildren } from '../dom.ts';
import { send } from '../host.ts';

/** Offers files while an `@` word is typed in `input`. */
export class MentionMenu {
  readonly element = h('ul', { id: 'mentions', role: 'listbox', ariaLabel: 'Files', hidden: true });
  private paths: string[] = [];
  private matches: string[] = [];
  private query: string | undefined;
  private active = 0;

  constructor(private readonly input: HTMLTextAreaElement) {
    input.ariaAutoComplete = 'list';
    input.setAttribute('aria-controls', this.element.id);
    input.addEventListener('input', () => this.offer(mentionQuery(input.value.slice(0, input.selectionStart))));
    for (const leaving of ['blur', 'click']) input.addEventListener(leaving, () => this.offer(undefined));
  }

  setPaths(paths: string[]): void {
    this.paths = paths;
    this.offer(this.query);
  }

  /** Whether the menu used the key. */
  press(key: string): boolean {
    if (key === 'ArrowLeft' || key === 'ArrowRight' || key === 'Home' || key === 'End') this.offer(undefined);
    const path = this.matches[this.active];
    if (path === undefined) return false;
    if (key === 'Enter' || key === 'Tab') this.pick(path);
    else if (key === 'Escape') this.offer(undefined);
    else if (key === 'ArrowDown' || key === 'ArrowUp') this.show(this.active + (key === 'ArrowUp' ? -1 : 1));
    else return false;
    return true;
  }

  private offer(query: string | undefined): void {
    if (query !== undefined && this.query === undefined) send({ type: 'listFiles' });
    this.query = query;
    this.matches = query === undefined ? [] : matchPaths(this.paths, query);
    this.show(0);
  }

  private show(active: number): void {
    this.active = (active + this.matches.length) % (this.matches.length || 1);
    const rows = this.matches.map((path, index) => {
      const row = h('li', { id: `mention-${index}`, role: 'option', ariaSelected: `${index === this.active}` }, path);
      row.addEventListener('mousedown', (event) => {
        event.preventDefault();
        this.pick(path);
      });
      return row;
    });
    setChildren(this.element, rows);
    this.element.hidden = rows.length === 0;
    this.input.setAttribute('aria-activedescendant', rows[this.active]?.id ?? '');
  }

  private pick(path: string): void {
    const end = this.input.selectionStart;
    this.input.setRangeText(`${mention(path)} `, end - `@${this.query}`.length, end, 'end');
    this.input.dispatchEvent(new Event('input'));
  }
}
