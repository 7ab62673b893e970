"""The languages whose words are stemmed, each known by its commonest words.

The same words carry no meaning in a question, so question words are among them. All are spelled folded.
"""

_FUNCTION_WORDS = {
    "english": """a about after all also am an and any are as at be because been before being between both but by can
        could d did didn do does doesn doing don during each for from had has have having he her here him his how i if
        in into is isn it its ll m many may me might much must my no nor not of on or our re s shall she should so some
        such t than that the their them then there these they this those through to us ve was we were what when where
        whether which while who whom whose why will with would you your""",
    "spanish": """a al algo ante como con cual cuales cuando cuanta cuantas cuanto cuantos de del desde donde durante e
        el ella ellos en entre era eran es esa ese eso esta estaba estan este esto estos fue fueron ha habia han hay la
        las le les lo los mas me mi muy no nos o para pero por porque puede pueden que quien quienes se segun ser si sin
        sobre son su sus tambien tiene tienen un una uno y ya""",
    "french": """a au aux avec c ce ces cette combien comment d dans de des du elle en est et ete etre il ils j je l la
        le les leur mais ne nous on ont ou par pas peut pour pourquoi qu quand que quel quelle quelles quels qui quoi s
        sa se ses son sont sur un une vous y""",
    "german": """aber als am an auch auf aus bei bis das dass dem den der des die diese ein eine einem einen einer er es
        fur gibt haben hat ich im in ist kann man mit nach nicht oder sich sie sind uber um und viele vom von vor wann
        war warum was welche welcher welches wer werden wie wir wird wo wurde zu zum zur""",
    "portuguese": """a ao aos as com como da das de do dos e ela ele em era essa esse esta este foi foram ha isso mais
        mas na nao nas no nos o onde os ou para pela pelo por porque quais qual quando quantas quanto quantos que quem
        sao se sem ser seu sua tem um uma""",
    "italian": """a ad agli al alla anche che chi ci come con cosa da dal dalla degli dei del della delle di dove e era
        gli ha hanno i il in l la le lo ma nel nella non o per perche piu qual quale quali quando quanti quanto questa
        questo si sono su sul un una uno""",
    "dutch": """aan als bij dan dat de deze die dit door een en er heeft het hoe hoeveel ik in is kan maar met naar niet
        of om ook op te tot uit van voor waar waarom wanneer was wat we welke wie worden wordt ze zijn""",
    "swedish": """ar att av de den det du efter eller en ett for fran han har hon hur i inte jag kan med men nar och om
        pa sig ska som till vad var varfor vem vi vilka vilken""",
    "polish": """a aby ale byl byla co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto ktora ktore
        ktory lub na nie o od oraz po przez sa sie tak to w z za ze""",
    "turkish": """ama bir bu cok da daha de gibi hangi her icin ile ise kac kadar ki kim mi mu nasil ne neden nedir
        nerede olan olarak sonra su var ve veya""",
    "russian": """а без бы был была были было в во вы где да для до его если есть же за зачем и из или их к как какая
        какие какой когда кто ли мы на не но о об он она они от по почему при с сколько так то у что это я""",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}
DEFAULT_LANGUAGE = "english"

# Chinese, Japanese and Korean have no spaces around such words, so a question is cut at them. Longer ones come first.
UNSPACED_FUNCTION_WORDS = """为什么 什么时候 什么 怎么样 怎么 怎样 如何 在哪里 在哪 哪里 哪个 哪些 多少 多久 是否
    請問 请问 為什麼 什麼 怎麼 哪裡 吗 嗎 呢 的 是 でしょうか ですか ますか について どのように
    どうやって どこ いつ なぜ です の は を が に 무엇 어디 언제 어떻게 인가요 입니까 있나요"""
KOREAN_PARTICLE = r"(?<=[가-힣]{2})(?:에서|으로|[은는이가을를의에와과])\b"
