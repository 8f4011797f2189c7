import type { Element } from 'domhandler';

export interface Option {
  text: string;
  value: string;
  element: Element;
  selected: boolean;
  disabled: boolean;
}

export interface Control {
  /** A `face` is a widget made of plain elements. Only `findFaces` gives those. */
  kind: 'text' | 'select' | 'radio' | 'checkbox' | 'hidden' | 'file' | 'face';
  /** For a radio group, its first button. */
  element: Element;
  /** What a person sees. */
  label: string | null;
  /** Every name that it answers to, strongest first. */
  names: string[];
  options: Option[];
  visible: boolean;
  /** The hidden input that submits the value of this widget. */
  backing?: Element;
}
