import { wordPattern } from '../wording.js';

// Every list is matched against `plain` text: lower case, without Latin accents.

export const SEARCH = wordPattern(
  '[a-z]*search[a-z]*|find|look ?up|locate|query|filters?|browse|srch',
  '[a-z]*suche|such(?:en|begriffe?|wort)|finden|filtern|(?:re)?cherchez?r?|trouver|filtrer|busca(?:r|dor)?|busqueda',
  'consultar?|filtrar|pesquisar?|procurar?|(?:ri)?cerca|trova|filtra|zoek(?:en)?|(?:wy)?szukaj|znajdz|sok|søk|søg|hae|haku',
  '(?:vy)?hledat|hledej|hladat|kereses|cauta|ara|arama|pretraga|trazi|cari|tim kiem|αναζήτηση',
  'поиск[а-я]*|найти|искать|подобрать|пошук|знайти|шукати|търси|търсене|بحث|جستجو|חיפוש|חפש|ค้นหา',
  '搜 ?索|查 ?询|查 ?詢|检 ?索|檢 ?索|搜 ?尋|查 ?找|筛 ?选|搜|検 ?索|探す|絞り?込|검색|조회|찾기',
);

export const SIGN_IN = wordPattern(
  'log ?[io]n|sign ?[io]n|log-in|sign-in|anmelden|einloggen|connexion|se connecter|iniciar sesion|acceder|entrar|ingresar',
  'accedi|inloggen|zaloguj|logga in|kirjaudu|prihlasit|giris|войти|вход|увійти|登 ?录|登 ?錄|登 ?入|登陆|ログイン|로그인',
);

export const PROCEED = wordPattern(
  'go|ok|submit|apply|show|view|display|list|get|run|continue|update|refresh|enter|results?',
  'los|anzeigen|absenden|ubernehmen|valider|afficher|appliquer|aplicar|aceptar|mostrar|ver|ir|vai|applica|toon|pokaz',
  'показать|применить|确 ?定|確 ?定|提 ?交|表示|実行|확인',
);

/** Buttons that undo, leave or take something away. None of them runs a search or signs in. */
export const SIDE_ACTION = wordPattern(
  'reset|clear|cancel|close|back|export|download|print|csv|excel|xlsx?|pdf|save|delete|remove|add|edit|upload|share',
  'log ?out|sign ?out|log ?off|sign ?off|log-out|sign-out|forgot(?:ten)?|help|tips|hide|toggle|start over|show password',
  '(?:new|advanced|basic|simple|modify) search|more (?:options|filters)|(?:show|load|view) more',
  'zurucksetzen|loschen|leeren|abbrechen|abmelden|exportieren|drucken|speichern|erweiterte suche|neue suche',
  'reinitialiser|effacer|annuler|exporter|imprimer|supprimer|deconnexion|recherche avancee|nouvelle recherche',
  'limpiar|borrar|restablecer|cancelar|exportar|descargar|imprimir|salir|cerrar|limpar|sair|busqueda avanzada',
  'annulla|cancella|azzera|esporta|esci|wissen|uitloggen|wyczysc|wyloguj|rensa|сброс(?:ить)?|очистить|отмена|выйти|выход',
  '重 ?置|重 ?填|清 ?空|清 ?除|取 ?消|导 ?出|匯出|下 ?载|打 ?印|删 ?除|退 ?出|注 ?销|返 ?回|高级|新增',
  'リセット|クリア|キャンセル|ログアウト|ダウンロード|削除|戻る|초기화|취소|로그아웃',
);

/** Actions that leave a trace: a message, an account, a subscription or an order. */
export const COMMITMENT = wordPattern(
  'send|(?:un)?subscribe|sign ?up|sign-up|join|register|create|post|comment|reply|buy|cart|basket|checkout|pay|donate|vote',
  'order now|place order|senden|abschicken|abonnieren|registrieren|bestellen|kaufen|warenkorb|envoyer|abonner|inscrire',
  'commander|panier|enviar|suscrib[a-z]+|registrar(?:se)?|comprar|cadastrar|invia|iscriviti|verzenden|versturen|wyslij',
  'отправить|подписаться|заказать|купить|зарегистрироваться|发 ?送|订 ?阅|注 ?册$|留言|购买|发表|送信|購読|購入|申し?込',
);
