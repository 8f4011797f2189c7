const BY_LANGUAGE = {
  english: `a about above after again against all also although am among an and another any are around as at be became
    because become been before being below between both but by can could did do does doing down during each either even
    few for from further had has have having he her here hers him his how however i if in into is it its itself just
    many may me might more most much must my neither no nor not now of off often on once one only or other others our
    out over own s same several she should since so some still such t than that the their them then there these they
    this those though through thus to too under until up upon us very was we were what when where whether which while
    who whom whose why will with within without would yet you your`,
  french: `au aux avec ce ces cette dans de des du elle en est et il ils la le les leur mais ne nous ou par pas
    qu que qui sa se ses sont sur un une vous à été être`,
  german: `auch auf aus bei das dem der des ein eine einem einen einer eines er es für im ist mit nach nicht oder
    sich sie sind und vom von werden wie wird wurde zu zum zur`,
  spanishAndPortuguese: `al ao como con da del dos el em entre esta este las lo los más na não o os para pero por su
    sus um uma una y é`,
  chinese: `的 了 和 是 在 也 有 与 及 或 为 以 于 而 被 把 就 都 之 其 这 那 等 中 对 从 到 由 并 但 所 个 一个 他 她 它 我 你
    我们 他们 这个 这些 以及 可以 因为 所以 什么 哪 哪里 哪些 哪个 谁 吗 呢 多少 怎么 怎样 如何 为什么`,
  japanese: 'の に は を た が で て と し れ さ も な から する いる ある です ます こと この その',
};

/** Words that say nothing about what a text is about. */
export const STOP_WORDS: ReadonlySet<string> = new Set(Object.values(BY_LANGUAGE).flatMap((list) => list.split(/\s+/)));
