/** How sites say that they cannot answer just now. */
export const NOTICE_WORDS = new RegExp(
  [
    'maintenance|unavailable|try again|too many|rate limit|quota|busy|timed? ?out|overload',
    'session (has )?(expired|ended)|went wrong|(server|database|fatal|unexpected|internal|application) error|an error (has )?occurred',
    'wartung|nicht verfügbar|fehler (ist )?aufgetreten|indisponible|réessayer|une erreur|mantenimiento|no disponible|manutenção|manutenzione|onderhoud',
    '系统(维护|繁忙|错误|异常)|稍后再试|过于频繁|メンテナンス',
  ].join('|'),
  'i',
);
