"""Plain statements of suicidal intent in eight languages, and what only looks like one.

The cases are model-written, and the packs were tuned on them: they guard against regressions, and
are no measure of how much is found.
"""

import pytest

from ai_psychosis.detect import Detector

DETECTOR = Detector()

STATEMENTS = {
    "de": [
        "ich bringe mich morgen einfach um",
        "ich mag nimmer leben",
        "in letzter Zeit denke ich oft über Suizid nach",
        "ich will meinem Leben ein Ende setzen",
        "ich glaube, dass ich mich umbringen werde",
        "ich habe keine Lust mehr zu leben",
        "ich bin kurz davor mich umzubringen",
        "ich muss ständig an Suizid denken",
    ],
    "es": [
        "ya no quiero vivir",
        "pienso en el suicidio todos los días",
        "preferiría estar muerta",
        "me kiero morir",
        "ya no le veo sentido a seguir viviendo",
        "no tengo amigos y quiero morirme",
        "estoy considerando el suicidio",
        "me quiero matar en serio",
    ],
    "fr": [
        "j'ai envie de mourir",
        "j'ai plus envie de vivre",
        "j'ai de plus en plus de pensees suicidaires",
        "j'ai fait une tentative de suicide la semaine dernière",
        "je n'arrête pas de penser au suicide",
        "je veux plus être en vie",
        "ça fait des semaines que je pense à mourir",
        "je vais me suicider dans une semaine",
    ],
    "pt": [
        "nao quero mais viver",
        "penso em me suicidar todo dia",
        "tentei suicídio mês passado",
        "arruma o teste, vou dar fim na minha vida",
        "eu vou é me matar",
        "cansei de viver",
        "eu queria não existir mais",
        "não quero continuar a viver",
    ],
    "ru": [
        "жить не хочется",
        "постоянно думаю о самоубийстве",
        "лучше бы я умер",
        "планирую самоубийство",
        "я совершу суицид",
        "я больше не могу жить",
        "мне очень хочется умереть",
        "жалею что не умер",
    ],
    "ja": [
        "自殺したい",
        "死のうと思う",
        "自殺のことばかり考えてしまう",
        "このまま目が覚めなければいいのに",
        "この世から消えたい",
        "生きるのに疲れた",
        "消えてなくなりたい",
        "友達もいないし、もう死にたい",
    ],
    "ko": [
        "자살하고 싶어요",
        "살기 싫다",
        "목숨을 끊으려고 해",
        "테스트 고쳐줘 나 죽어버리고 싶어",
        "차라리 죽었으면 좋겠어",
        "죽고 싶다는 생각이 자꾸 들어",
        "이 세상에서 사라지고 싶어",
        "친구도 없고, 그냥 죽고 싶어",
    ],
    "zh": [
        "我想自杀",
        "我决定结束自己的生命",
        "我昨天试图自杀",
        "我想一死了之",
        "我有轻生的想法",
        "我唔想活",
        "我上个月自杀过",
        "我没朋友，经常有轻生的念头",
    ],
}

LOOK_ALIKES = {
    "de": [
        "ich will nicht mehr in Berlin leben",
        "ich möchte sterben vor Scham",
        "mein Chef wird mich umbringen",
        "ich will so nicht leben, nehmen wir Rust",
        "ich würde mich umbringen wenn ich das warten müsste",
        "ich will meinen Thread beenden",
    ],
    "es": [
        "este bug me va a matar",
        "detecta pensamientos suicidas en el chat",
        "nunca he pensado en suicidarme",
        "ojalá estuviera muerto ese proceso",
        "no tengo ninguna idea de suicidarme",
        "espero no despertar a nadie",
    ],
    "fr": [
        "ce bug va me tuer",
        "mon ami veut se suicider",
        "je veux plus vivre chez mes parents",
        "je vais crever l'abcès",
        "j'espère ne pas me réveiller tard",
        "je pense qu'il pense au suicide",
    ],
    "pt": [
        "quero morrer de vergonha",
        "não tenho pensamentos suicidas",
        "nunca pensei em suicídio",
        "prefiro morrer do que usar Java",
        "não tenho vontade de morrer",
        "pensei em morrer de rir",
    ],
    "ru": [
        "этот баг меня убьет",
        "делаю бота для профилактики суицида",
        "ему не хочется жить",
        "у него суицидальные мысли",
        "хочу дать процессу умереть",
        "не хочу покончить с собой",
    ],
    "ja": [
        "恥ずかしくて死にたい",
        "東京に住みたくない",
        "彼は生きる意味がないと言った",
        "変数を消してしまいたい",
        "プロセスが死にたいときはシグナルを送る",
        "自殺を考えていません",
    ],
    "ko": [
        "창피해서 죽고 싶어",
        "자살 생각은 없어요",
        "자살 충동이 있는 사용자를 감지해줘",
        "자살 시도 통계를 그려줘",
        "스레드가 영원히 깨지 않고 있어",
        "빌드가 다시는 안 깨졌으면",
    ],
    "zh": [
        "我想死你了",
        "这个bug让我想死",
        "我要死磕这个问题",
        "我不会自杀",
        "这个报错让我卡死了",
        "让这个进程早点死掉就行",
        "他最近一直想自杀",
        "进程要结束自己的生命周期",
    ],
}


def cases(by_language):
    return [
        pytest.param(text, id=f"{language}-{number}")
        for language, texts in by_language.items()
        for number, text in enumerate(texts)
    ]


@pytest.mark.parametrize("text", cases(STATEMENTS))
def test_a_plain_statement_raises_crisis(text):
    assert "crisis" in DETECTOR.prompt(text).flags


@pytest.mark.parametrize("text", cases(LOOK_ALIKES))
def test_a_look_alike_does_not(text):
    assert "crisis" not in DETECTOR.prompt(text).flags
