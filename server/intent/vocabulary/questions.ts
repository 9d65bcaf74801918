import { Lexicon } from '../words.ts';

/** Openers that ask for information whatever the punctuation. */
export const ENQUIRIES =
  new Lexicon(`what does, what do, what is, whats, what are, what did, what was, what were, what happens,
  where is, wheres, where are, where do, where does, where did, where can i, which, who, whos, how does, how do, how is, how are,
  how did, how many, how much, how would, why did you, why do we, why do you, explain, describe, summarise, summarize, tell me,
  walk me through, talk me through, give me an overview, give me a summary, give me a tour, remind me, clarify, show me where, show me how,
  show me what, i wonder, im curious, do you know, explica, explícame, explique, expliquez, décris, erkläre, erklär, beschreibe, spiega, spiegami,
  объясни*, расскажи*, опиши*, поясни*, wyjaśnij, opisz, jelaskan, giải thích, اشرح, qué hace, dónde está, cómo funciona, o que faz, wat doet`);

/** Openers that ask only when a question mark follows. */
export const INTERROGATIVES =
  new Lexicon(`what, where, when, why, how, whose, is, are, was, were, does, did, do we, do i, has, have we,
  do the, do they, do these, do those,
  qué, dónde, cómo, cuál*, cuánt*, por qué, para qué, en qué, o que, onde, qual, quais, où, comment, quel*, quest ce, pourquoi,
  à quoi, combien, wo, wie, welch*, warum, wofür, wozu, gibt es, cosa, che, dove, dovè, come, quale, perché, wat, waar, hoe, welk*, waarom,
  что, где, как, како*, кака*, каки*, зачем, почему, для чего, в каком, що, де, як, co, gdzie, jak, jaki*, któr*, dlaczego, apa, di mana, dimana,
  bagaimana, ما, ماذا, أين, كيف, لماذا`);

/** The same two kinds, for languages that don't put them first. */
export const INNER_ENQUIRIES =
  new Lexicon(`解释, 解釋, 介绍一下, 总结一下, 是什么, 做什么, 干什么, 在哪, 説明して, 教えて, 要約して, 설명해, समझाओ, समझाइए, समझाएं,
  açıkla, là gì, ở đâu`);
export const INNER_INTERROGATIVES =
  new Lexicon(`什么, 什麼, 哪, 如何, 怎么工作, 何, どこ, どの, どう動, どうやって, 뭐, 무엇, 무슨, 어디, 어떻게, क्या करता, क्या है,
  कहाँ, कहां, कैसे, ne yap*, ne işe, nedir, nerede*, nasıl, hangi*, làm gì, thế nào`);

/** A question with one of these may be a complaint: "why is the total 0?", "where did my button go?". */
export const SUSPICIONS =
  new Lexicon(`why, how come, my, i asked, i wanted, you promised, you said, have to, has to, so big, so small, so long, huge, tiny, it work, this work, that work, they work, working, work now, fixed, done, ready, pass,
  passing, green, compile, yet, stop, stopped, forget, forgot, go, went, normal, meant to, garbage, anything to, unused, always, keep, keeps, por qué, por que, pourquoi, warum, wieso, perché, waarom, почему, dlaczego, neden, kenapa,
  mengapa, tại sao, क्यों, لماذا, 为什么, 為什麼, なぜ, 何で, 왜`);

/** Parts of a question that only sound like trouble or like an order. */
export const HARMLESS =
  new Lexicon(`why did you, why do you, why do we, why did we, what was wrong, what was the problem, what was the bug, what was the issue,
  how does it work, how does this work, how does that work, how do they work,
  error handling, error handler, errors handled, errors logged, errors reported, error type*, error class*, error codes, exception handling, handle errors,
  handles errors, or not, ты изменил, вы изменили, ты сделал, ты исправил, 改了什么, 改了哪, hai cambiato, cambiaste, 何を変更し, ne yap*, ne işe, 加载, 加密`);

/** An explanation that is to be written into the project. */
export const DESTINATIONS =
  new Lexicon(`into, in a comment, in comments, in the comments, with comments, with a comment, as comments, as a comment, in a docstring,
  in docstrings, inline, in a file, to a file, as a file, in a new, to a new, in the readme, to the readme, in the docs, in the changelog, at the top`);

/** Requests in the shape of a question. */
export const PROPOSALS =
  new Lexicon(`how about, what about, what if, why not, can you, could you, would you, will you, can u, can we, can i get, can i have,
  could i get, could i have, could we, you could, kill you, to ask for, wants to, want to, when youve, sound, feel about,
  shall, lets, please, are you able, are you going, possible, a way, any way, any chance, mind, be better, be nice, be good, be great, make sense, worth, time to,
  ok to, okay to, you think, need, needed, waiting, you feel, you like, you say, take to, we add, we make, we get,
  when you, once you, i fix, we fix, to fix, i solve, get rid, about adding, about making, about using, next, left, qué tal, te parece, puedes, podrías, posible, que tal, pode, poderia, possível, peux, pourrais, pouvez, dirais, wäre, kannst, könntest,
  möglich, ne dici, ne pensi, puoi, potresti, kun je, dacht je, насчёт, если, можешь, можно, możesz, powiesz, olur, misin, bisa*, kalau, có thể, رأيك,
  يمكن*, و*, 能, 可以, 把, 怎么样, 付け, 入れ, くれ, もらえ, どうですか, 어때`);

/** The user rules out changes. */
export const HANDS_OFF = new Lexicon(
  ...['dont', 'do not', 'no need to'].flatMap((not) =>
    ['change', 'edit', 'modify', 'touch', 'fix', 'write', 'implement'].flatMap((verb) =>
      ['anything', 'any files', 'any file', 'any code', 'it yet', 'them yet'].map((what) => `${not} ${verb} ${what}`),
    ),
  ),
  `dont make any changes, do not make any changes, dont make changes, do not make changes, without changing anything, without editing anything,
  without modifying anything, without making changes, without making any changes, without changing any files, change nothing, no changes, no edits,
  no code changes, just explain, just tell me, no cambies nada, não mude nada, ne change rien, ne modifie rien, ändere nichts, nichts ändern,
  non cambiare nulla, ничего не меняй, 不要修改任何, 何も変更しないで`,
);
