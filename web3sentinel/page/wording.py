"""The words by which controls and messages are recognised: English, and the commonest others."""

import re


def words(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of `alternatives`, as whole words."""
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(alternatives)})(?![^\W\d_])", re.IGNORECASE)


CONNECT = words(
    "connect|(link|select|choose|attach|pair|unlock|use|add|open)( an?| your| my)?( web3| browser)? wallet",
    "(log|sign) ?(in|on) with (an? |your )?(wallet|metamask|ethereum|web3)",
    r"verbinden|conectar|connecter|connetti|подключить|连接钱包|連接錢包|ウォレット\w*接続|지갑 연결",
)
MAYBE_CONNECT = words("wallet|metamask|(log|sign) ?in|get started|launch|enter|start|join|anmelden")
ANY_INJECTED_WALLET = words("injected|(browser|installed|detected|extension|web3) wallet|installed|detected")
WALLET_FAMILY = words("with an? wallet|external wallet|other wallets?|more wallets|evm|ethereum")
SIGN_IN = words(
    r"(sign|log)[- ]?(in|on)|siwe|authenticate|verify( your)? (wallet|account|ownership)|anmelden"
)
LEAVE = words(
    r"disconnect|(sign|log)[- ]?(out|off)|unlink|forget|delete (my )?account|revoke permissions?",
    "trennen|abmelden|desconectar|déconnecter",
)
CONSENT = words(
    "accept|agree|acknowledge|understand|got it|allow all|continue|ok|akzeptieren|aceptar|accepter"
)
DISMISS = words(
    "^(close|close (dialog|modal|window|menu)|cancel|dismiss|back|done|not now|later|skip|no|got it|ok)$",
    "^(schließen|abbrechen|cerrar|cancelar|fermer|annuler|[x\u00d7✕✖])$",
)

APPROVE = words(r"approv\w+|allow(ance)?|enable|unlock|authori[sz]e|permit|grant|freigeben|aprobar|approuver")
CONFIRM = words("confirm|proceed|continue|yes|sign|accept|bestätigen|confirmar|confirmer")
ACTION = words(
    "submit|send|swap|trade|buy|sell|long|short|open|place|order|exchange|convert|bridge|transfer|pay|tip",
    "deposit|withdraw|stake|unstake|supply|borrow|repay|lend|redeem|lock|wrap|unwrap|add|remove|provide",
    "mint|burn|claim|bid|donate|pledge|contribute|fund|invest|bet|vote|delegate|create|save|review|preview",
    "top up|cash out|execute|close position|confirm|continue",
    "senden|tauschen|kaufen|verkaufen|einzahlen|abheben|auszahlen|enviar|comprar|vender|depositar|retirar",
    "envoyer|acheter|vendre|déposer|retirer|échanger",
)
QUERY = re.compile(r"^\W*(read|query|call|look ?up)\W*$", re.IGNORECASE)
FIELD_HELPER = re.compile(
    r"^\W*((use )?(max|min|half|all)(imum)?\b.*|[\d.,]+\s*[%x\u00d7]?|clear|reset|copy|paste|flip|reverse"
    r"|(in|de)crease|(in|de)crement|settings|refresh|(switch|swap) (tokens|direction|assets|sides))?\W*$",
    re.IGNORECASE,
)

PENDING = re.compile(
    r"\b(pending|processing|waiting|awaiting|in progress|please wait)\b"
    r"|\b((confirm|check|sign)\w* (\w+ ){0,2}wallet)\b"
    r"|^\W*(confirm|submitt|send|sign|approv|load|min|work|swapp|deposit|withdraw)ing\W*$"
    r"|ing\b[^.]{0,40}(…|\.\.\.)$|^\w+( \w+){0,2} ?(…|\.\.\.)$",
    re.IGNORECASE,
)
FAILURE = words(
    r"fail\w*|error|revert\w*|reject\w*|denied|declin\w*|cancell?ed|refused|unable|unsuccessful|went wrong",
    r"(could|did|was|can|is) ?(not|n['\u2019]?t)|not|no|nothing|try again|insufficient|invalid",
    r"fehl\w+|abgelehnt|nicht|rechazad\w|échec|échoué\w*|erreur",
)
PLAIN_SUCCESS = words(
    r"success\w*|succeeded|complete[d]?|confirmed|done|finished|thanks?( you)?|congrat\w+|all set",
    "went through|erfolgreich|abgeschlossen|éxito|completad[oa]|réussie?|danke|gracias|merci|✓|✔|✅|🎉",
)
SUCCESS = words(
    PLAIN_SUCCESS.pattern,
    "sent|swapped|traded|bought|sold|opened|closed|placed|filled|executed|bridged|transferred|paid|tipped",
    "deposited|withdrawn|withdrew|staked|unstaked|supplied|borrowed|repaid|redeemed|locked|wrapped",
    "added|removed|minted|claimed|received|donated|pledged|contributed|funded|purchased|settled|credited",
    "approved|saved|created|accepted|refunded|returned|backed|voted",
    "eingezahlt|ausgezahlt|gesendet|getauscht",
)
OUTCOME = re.compile(f"{SUCCESS.pattern}|{FAILURE.pattern}", re.IGNORECASE)

FAUCET = words(
    "faucet|drip|airdrop|fund (my )?(wallet|me)|(send|give) me",
    r"(get|claim|request|mint|grab|receive|give me|need)\b.*\b(test\w*|demo|free|play|mock|practice)",
    r"(get|request|grab|mint)( some| more)? ([\d.,]+k? )?(tokens?|funds|(?-i:[a-z]?[A-Z]{2,6}))",
)
DESTRUCTIVE = words("delete|destroy|wipe|purge|erase|reset|deactivate|renounce|löschen|eliminar|supprimer")
UNDOING = words(
    "withdraw|unstake|repay|redeem|remove|close|cancel|revoke|refund|unwrap|burn|exit|cash out",
    "pay back|take out|send|transfer|abheben|auszahlen|retirar|retirer",
)
TRADE = words(
    r"swap|trade|exchange|convert|buy|sell|long|short|(open|place|submit|review)( \w+)? (position|order)",
    "tauschen|kaufen|verkaufen|comprar|vender|acheter|vendre|échanger",
)
BALANCE = words(
    r"bal(ance)?|available|avail|max(imum)?|in (your )?wallet|wallet|you (have|hold|own|owe|can)",
    "free|holdings?",
    r"(withdraw|borrow|claim|redeem|spend)able|staked|deposited|supplied|owed|debt|your \w+|up to",
    "guthaben|verfügbar|saldo|disponible|solde",
)
ABOUT_THE_INPUT = words(
    r"insufficient|enough|exceed\w*|(more|less|greater|higher|larger|lower) than",
    "too (high|low|large|small|much|many)",
    r"invalid|valid|must|positive|negative|zero|at (least|most)|only|above|over|below|enter|required",
    "digits|number",
    r"(can|may) ?(not|n?['\u2019]t)|ungültig\w*|unzureichend\w*",
    r"insuficiente|insuffisant\w*|inválid\w+|invalide",
)
COMPLAINT = words(
    FAILURE.pattern,
    r"exceed\w*|must|(more|less) than|too \w+|at most|(minimum|maximum)( \w+){0,2} is|required|enter",
    r"zu (hoch|niedrig|wenig|viel)|ungültig\w*|insuficiente|insuffisant\w*",
)
