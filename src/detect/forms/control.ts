import type { Element } from 'domhandler';

export interface Option {
  text: string;
  value: string;
  element: Element;
  selected: boolean;
  disabled: boolean;
}

export interface Control {
  kind: 'text' | 'select' | 'radio' | 'checkbox' | 'hidden' | 'file';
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
