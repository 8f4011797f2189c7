/** One direction in which a box scrolls, in pixels from where its content starts. */
export interface Track {
  position: number;
  /** The length of what the box shows at once. */
  view: number;
  /** The length of all its content. */
  extent: number;
  /** How far from `position` the items that are drawn reach without a hole. */
  drawnTo: number;
}

/** Where an item lies in the content of its box, however that is scrolled. */
export interface Place {
  top: number;
  height: number;
  /** Where each child begins, from the item's own edge. A child that stays put as the box scrolls has a number far out. */
  lefts: number[];
}

/** The box that scrolls round the items of a list, and the place of each item. Without such a box it is empty. */
export interface Layout {
  down?: Track;
  across?: Track;
  places: Place[];
}

export interface ScrollPosition {
  down?: number;
  across?: number;
}
