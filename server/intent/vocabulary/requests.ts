import { Lexicon } from '../words.ts';

const CHANGE = `add, fix, make, create, write, rewrite, implement, build, change, update, edit, modify, remove, delete,
  drop, rename, move, refactor, replace, extract, split, merge, convert, migrate, upgrade, bump, install, uninstall, set,
  use, put, insert, append, improve, optimise, optimize, simplify, clean, tidy, format, document, handle, support, enable,
  disable, allow, prevent, correct, repair, patch, solve, resolve, debug, address, adjust, tweak, undo, revert, restore,
  generate, translate, port, wrap, sort, switch, swap, turn, apply, save, store, validate, export, import, expose, hide,
  center, centre, align, increase, decrease, reduce, shorten, extend, inline, cache, comment, annotate, finish, complete,
  configure, define, ensure, include, copy, get rid, speed up, wire, hook, design, redo, scaffold, integrate, return`;

const CHANGE_ELSEWHERE = `añad*, agreg*, arregl*, corrig*, correg*, cambi*, crea, crear, elimina, borra*, escrib*, haz, hazlo, renombr*,
  actualiz*, implementa, implementar, adicion*, consert*, corrij*, mude, crie, remova, faça, escrev*, atualiz*, ajout*, répar*,
  supprim*, renomm*, écris, fais, modifie, modifier, modifica, crée*, remplac*, füg*, hinzu*, beheb*, reparier*, änder*, erstell*, lösch*, entfern*,
  schreib*, korrigier*, benenn*, mach, aggiung*, rimuov*, scriv*, rinomin*, sistemal*, voeg*, toevoeg*, repareer, wijzig*, verwijder*,
  maak, schrijf, добав*, исправ*, почин*, измени*, сдела*, созда*, удали*, напиши*, переимен*, перепиш*, поменя*, виправ*, додай,
  dodaj*, dodać, napraw*, popraw*, zmień, usuń, zrób, napisz, ekle*, düzelt*, değiştir*, sil, oluştur*, yaz, 加, 改, 修, 删, 刪, 写, 寫,
  创建, 重构, 优化, 换, 帮我, 直し, 変更, 変え, 削除, 作っ, 作成, 書い, 実装し, 추가, 수정, 고쳐, 바꿔, 변경, 삭제, 만들, 작성,
  जोड़*, ठीक, बदल*, बना*, हटा*, लिख*, أضف, وأضف, إضافة, أصلح*, وأصلح*, إصلاح*, غير, احذف, اكتب, أنشئ, tambah*, perbaiki, ubah, hapus,
  buat*, ganti, thêm, sửa, xóa, đổi, tạo, viết`;

const RUN = `run, rerun, re run, execute, start, restart, launch, stop, kill, serve, check, test, verify, try, lint,
  compile, commit, push, pull, fetch, deploy, benchmark, measure, ejecuta*, corre, rode, roda, executa, lance*, exécute*,
  führe, führ, starte, esegui, avvia, draai, запусти*, прогони*, uruchom, jalankan, chạy, 运行, 執行, 执行, 跑, 启动`;

export const CHANGE_VERBS = new Lexicon(CHANGE);
export const CHANGE_VERBS_ELSEWHERE = new Lexicon(CHANGE_ELSEWHERE);
export const RUN_VERBS = new Lexicon(RUN);
/** For languages that put the verb last. */
export const RUN_VERBS_LAST = new Lexicon('実行, 起動, 走らせ, 실행, 돌려, çalıştır, चलाओ, चलाएं, ausführen, uitvoeren');

export const ACTION_VERBS = new Lexicon(
  CHANGE,
  RUN,
  'do it, do that, do so, do the, go, continue, proceed, resume, retry, next, help, keep, carry on, ship',
);

/** What may come before the verb of a request. */
export const LEAD_INS = new Lexicon(`please, pls, plz, kindly, just, now, also, then, and, so, ok, okay, first, second,
  third, next, finally, lastly, afterwards, after that, hi, hey, hello, thanks, can you, could you, would you, will you,
  can u, i want you to, i need you to, id like you to, i would like you to, lets, go ahead and, help me, quickly, briefly, btw,
  quick question, question, any idea, any ideas, one more thing, just curious, out of curiosity, sorry, por favor, puedes, podrías, pode, você pode,
  peux tu, pouvez vous, stp, bitte, kannst du, puoi, per favore, kun je, пожалуйста, proszę, tolong, hãy, 请, 請`);

export const JOINERS =
  new Lexicon(`and, then, also, but, plus, so, or, if not, if so, otherwise, afterwards, after that,
  y, luego, pero, e, depois, mas, et, puis, mais, und, dann, aber, poi, en, maar, и, потом, затем, но, oraz, potem, ale, ve, sonra,
  ama, dan, lalu, tapi, và, rồi, nhưng, और, फिर, लेकिन, ثم, لكن, 并, 並, 然后, 但, 顺便, そして, それから, してから, 그리고, 하고`);

/** Something is wrong, or is wanted. */
export const PROBLEMS =
  new Lexicon(`fail*, broke*, break*, crash*, bug, bugs, buggy, wrong, incorrect*, missing, stuck, hang, hangs,
  hanging, freez*, frozen, slow*, leak*, blank, flaky, red, weird, odd, ugly, typo*, problem*, issue, issues, error, errors, exception,
  traceback, typeerror, referenceerror, syntaxerror, valueerror, keyerror, undefined, nan, 404, 500, overlap*, disappear*, gone, still, anymore,
  twice, too, instead, not, no, never, nothing, dont, doesnt, didnt, isnt, arent, wasnt, wont, cant, cannot, couldnt, wouldnt, havent, hasnt,
  should*, must, ought, supposed, needs, i need, we need, i want, we want, id like, happened, going on, the hell, wtf,
  falla*, fallo*, roto, rota, mal, debería*, não, erro, erros, falh*, quebr*, deveria, pas, ne, erreur*, échou*, plante*, cassé*, devrait,
  nicht, kein*, fehl*, kaputt, stürz*, falsch*, soll*, non, errore, errori, fallisc*, rotto, sbagliat*, niet, geen, fout*, kapot, faalt, falen,
  не, нет, ошибк*, пада*, слома*, баг*, долж*, помилк*, nie, błąd, błęd*, hata*, bozuk, çalışmı*, değil, tidak, gagal, rusak, belum, salah,
  không, lỗi, hỏng, sai, नहीं, त्रुटि, गलत, एरर, لا, خطأ, الخطأ, مشكلة, المشكلة, فشل*, تفشل, 不, 没, 沒, 错, 錯, 失败, 失敗, 崩, 坏, 问题, 应该,
  回事, 怎么办, ない, ません, エラー, バグ, 壊, 落ち, おかしい, 안 돼, 안 되, 않, 오류, 에러, 실패, 버그`);
