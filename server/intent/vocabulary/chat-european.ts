import type { Phrasebook } from './phrasebook.ts';

const SPANISH: Phrasebook = {
  greeting: 'hola+|buenas( tardes|noches)?|buenos días|buen día|saludos|(muchas|muchísimas|mil)? gracias',
  social: `
    (muchas|muchísimas|mil)? gracias por (todo|(tu|la|su) ayuda|arreglarlo|ayudarme|el arreglo)|te lo agradezco|muy amable|de nada
    adiós|chao|chau|hasta (luego|mañana|pronto|la próxima)|nos vemos( mañana|luego)?|eso es todo( por hoy|por ahora)?|nada más|olvídalo
    perfecto|genial|excelente|estupendo|fantástico|muy bien|bien hecho|(buen|gran|excelente) trabajo|eres (genial|el mejor|un crack)
  `,
  personal: 'quién eres( tú)?|cómo (estás|te llamas|va)|qué tal( estás)?|qué (modelo)? eres',
  success: `
    (todo|eso|esto)? (ya|ahora)? (sí)? (todo)? (funciona|funcionó|está funcionando) (todo)? (muy bien|bien|perfectamente|correctamente|de maravilla)?
    (ya)? (está|quedó|problema)? (arreglado|solucionado|resuelto)|eso lo (arregló|solucionó|resolvió)|todo (está)? (bien|correcto|en orden)
    (todas|todos)? (las pruebas|los tests) (ya|ahora)? pasan|ya no hay (más)? errores|no (hay)? más errores
  `,
  filler: 'vale|ya|ahora|y|amigo|a todos|de nuevo|por fin|listo',
};

const PORTUGUESE: Phrasebook = {
  greeting: 'olá|oi+|bom dia|boa (tarde|noite)|e aí|(muito)? obrigad[oa]|brigad[oa]|valeu|vlw|obg',
  social: `
    (muito)? (obrigad[oa]|valeu) (pela (sua)? ajuda|por tudo|por corrigir)|tchau|adeus|até (logo|amanhã|mais|breve|a próxima)
    perfeito|ótimo|maravilha|muito bom|(bom|ótimo) trabalho|é só isso|(é tudo|é isso|só isso) por hoje|por hoje é só|deixa pra lá
  `,
  personal: 'quem (é você|és tu|você é)|tudo (bem|bom)|como (vai( você)?|você está)|qual (é)? (o)? seu nome',
  success: `
    (já|agora)? (isso|tudo|está tudo)? (funciona|funcionou|(está|tá)? funcionando|está a funcionar) (tudo)? (bem|perfeitamente|direitinho)?
    deu (tudo)? certo|(está|tá)? tudo certo|(isso)? resolveu( o problema)?|(problema)? resolvido|(todos)? os testes (agora)? (passam|passaram|estão passando)|sem (mais)? erros
  `,
  filler: 'agora|e|beleza|pessoal|cara|mesmo',
};

const FRENCH: Phrasebook = {
  greeting:
    '(re)? bonjour|bonsoir|salut|coucou|(un grand|mille)? mercis? (beaucoup|bien|infiniment|mille fois|encore)?',
  social: `
    merci (beaucoup)? (pour|de) (tout|(ton|votre|l) aide|le correctif|la correction)|au revoir|à (demain|bientôt|plus( tard)?|la prochaine)
    bonne (journée|soirée|nuit)|bon week end|(cest)? (parfait|génial|super|nickel|impeccable|top)|(bon|beau|excellent) (travail|boulot)|bien joué|très bien
    (cest|ce sera) tout( pour aujourdhui)?|rien dautre|laisse tomber
  `,
  personal:
    'qui (es tu|êtes vous)|(tu es|tes) qui|(comment)? ça va|comment (vas tu|allez vous|tu tappelles)|quel modèle es tu',
  success: `
    (ça|tout|cela|il) (marche|fonctionne|a marché|a fonctionné) (très bien|bien|parfaitement|à merveille)?|tout (est bon|va bien)
    (cest|problème|le problème est) (réglé|résolu|corrigé)|ça a (réglé|résolu) le problème|(tous)? les tests passent|(il ny a)? plus (derreurs?|aucune erreur)
  `,
  filler: 'maintenant|enfin|et|daccord|cest bon|à (tous|toi|vous)',
};

const GERMAN: Phrasebook = {
  greeting: `
    hallo|moin|servus|grüß (gott|dich)|guten (morgen|tag|abend)
    danke (schön|sehr|dir|vielmals)?|(vielen( lieben)?|besten|herzlichen|tausend) dank
  `,
  social: `
    (danke|vielen dank) für (alles|(die|deine|ihre) hilfe|den fix)|tschüss?|auf wiedersehen|bis (morgen|später|bald|dann)|gute nacht
    schönen (tag|abend|feierabend)( noch)?|schönes wochenende|perfekt|prima|klasse|toll|spitze|wunderbar|sehr (gut|schön)|(gute|tolle) arbeit|gut gemacht
    das (wars|wäre alles|war alles|ist alles)( für heute)?|hat sich erledigt|vergiss es
  `,
  personal: 'wer bist du|wie (gehts|geht es)( dir|ihnen)?|wie heißt du|welches modell bist du',
  success: `
    (es|das|alles)? (funktioniert|klappt|läuft) (es|das)? (jetzt|nun)? (alles)? (wieder)? (einwandfrei|gut|bestens)?|(es geht|das geht) (jetzt|wieder)|jetzt (gehts|geht es|klappts|läufts)
    (das|es)? hat (geklappt|funktioniert|geholfen|(es|das problem) (behoben|gelöst))|(das)? (problem|fehler)? (ist)? (gelöst|behoben)|alles (gut|bestens|in ordnung|grün)
    (die|alle) tests (laufen (jetzt)? durch|sind (jetzt)? grün|bestehen)|keine fehler mehr|der fehler ist weg
  `,
  filler: 'jetzt|nun|endlich|und|alles klar|zusammen|nochmals?',
};

const ITALIAN: Phrasebook = {
  greeting: 'ciao|salve|buon giorno|buona sera|(molte|mille)? grazie (mille|tante|infinite|ancora)?',
  social: `
    grazie (mille)? (di tutto|per (tutto|laiuto|il tuo aiuto)|dellaiuto)|arrivederci|a (domani|presto|dopo)|buona (notte|giornata|serata)
    perfetto|ottimo|benissimo|(ottimo|bel) lavoro|ben fatto|è tutto( per oggi)?|per oggi è tutto|lascia stare
  `,
  personal: 'chi sei|come (stai|ti chiami)|che modello sei',
  success: `
    (tutto)? (funziona|ha funzionato) (tutto)? (bene|perfettamente)?|(problema|è|ha)? risolto|tutto (ok|bene|a posto)
    (tutti)? i test (ora)? passano|(niente|non ci sono) più errori|nessun errore
  `,
  filler: 'ora|adesso|finalmente|a tutti',
};

const DUTCH: Phrasebook = {
  greeting: 'hoi|goede (morgen|middag|navond)|goeie morgen|(heel erg|hartelijk)? (bedankt|dank (je|u)? (wel)?)',
  social: `
    (bedankt|dank je (wel)?) voor (alles|(de|je) hulp)|doei|tot (ziens|morgen|later)|fijne (dag|avond)|geweldig|goed (gedaan|werk)|mooi( werk)?
    dat (was het|is alles)( voor vandaag)?|laat maar
  `,
  personal: 'wie ben (je|jij)|hoe gaat het( met je)?|hoe heet je',
  success: `
    (het|alles|dat)? werkt (het|alles)? (nu)? (weer)? (goed)?|(het|dat) (is (nu)? (opgelost|gelukt)|heeft gewerkt)|(probleem)? opgelost|gelukt
    (de|alle) tests slagen|geen fouten meer
  `,
  filler: 'nu|eindelijk|en|oké',
};

const RUSSIAN_AND_UKRAINIAN: Phrasebook = {
  greeting: `
    привет(ик|ствую)?|здравствуй(те)?|добрый (день|вечер)|доброе утро|(большое|огромное)? спасибо (тебе|вам)? (большое|огромное)?|спс|благодарю
    привіт|вітаю|добрий (день|вечір)|доброго (ранку|дня)|(дуже|щиро)? дякую
  `,
  social: `
    (большое)? спасибо (большое)? за (помощь|всё|исправление)|пока|до (свидания|завтра|встречи|связи)|спокойной ночи|хорошего дня|всего доброго
    отлично|супер|класс|круто|прекрасно|идеально|здорово|молодец|(отличная|хорошая) работа|на сегодня всё|это всё|больше ничего|неважно
    дякую за допомогу|до побачення|бувай|чудово
  `,
  personal: '(кто ты|ты кто)( такой)?|как (дела|тебя зовут|поживаешь)|(какая ты|что ты за) модель|хто ти|як справи',
  success: `
    (всё|это|оно)? (теперь)? (отлично)? (работает|заработало|сработало|помогло|получилось|исправлено) (как надо)?|всё (хорошо|отлично|в порядке|ок)
    проблема решена|(все)? тесты (теперь)? (проходят|прошли|зелёные)|(ошибок больше нет|больше нет ошибок)|ошибка (исчезла|пропала|ушла)
    (все)? (працює|запрацювало)
  `,
  filler: 'теперь|сейчас|наконец( то)?|и|ок|хорошо|всем|ещё раз|ура|тепер',
};

const POLISH: Phrasebook = {
  greeting:
    'cześć|hej(ka)?|siema|witaj|witam|dzień dobry|dobry wieczór|(wielkie|bardzo)? (dzięki|dziękuję) (ci)? (bardzo|wielkie)?',
  social: `
    (wielkie|bardzo)? (dzięki|dziękuję) za (pomoc|wszystko)|do (widzenia|jutra|zobaczenia)|na razie|dobranoc|miłego dnia
    świetnie|idealnie|(dobra|świetna) robota|to wszystko( na dziś|na dzisiaj)?|nieważne
  `,
  personal: 'kim jesteś|jak się (masz|nazywasz)|co słychać',
  success: `
    (to|wszystko)? (już|teraz)? (za)? działa(ło)? (dobrze|poprawnie)?|(to)? pomogło|naprawione|problem rozwiązany|wszystko (gra|ok|w porządku)
    (wszystkie)? testy (już|teraz)? przechodzą|(już nie ma|nie ma już) błędów
  `,
  filler: 'teraz|już|wreszcie|w końcu',
};

const TURKISH: Phrasebook = {
  greeting:
    'merhaba(lar)?|selam(lar)?|günaydın|iyi (günler|akşamlar|geceler)|(çok)? (teşekkürler|teşekkür ederim|sağ ol(un)?)|eyvallah',
  social: `
    (yardımın(ız)?|her şey) için (çok)? (teşekkürler|teşekkür ederim)|(yarın|sonra)? görüşürüz|görüşmek üzere|hoşça kal|eline sağlık
    harika( iş)?|mükemmel|çok (iyi|güzel)|bugünlük bu kadar|boş ver
  `,
  personal: '(sen)? kimsin|nasılsın(ız)?|naber|adın ne',
  success: `
    (her şey|hepsi)? (çalışıyor|çalıştı|düzeldi)|(sorun)? çözüldü|işe yaradı|(şimdi) oldu|her şey yolunda|(tüm)? testler (artık)? (geçiyor|geçti)|(artık) hata yok
  `,
  filler: 'şimdi|artık|tamam|sonunda|ve',
};

const OTHERS: Phrasebook = {
  greeting: `
    tack (så mycket)?|(tusen|mange)? takk?|kiitos( paljon)?|hei|moi|god morgon|ahoj|dobrý den|díky( moc)?|děkuji|ďakujem|hvala|szia|köszönöm|köszi
    mulțumesc|mersi|bună( ziua)?|γεια( σου|σας)?|καλημέρα|ευχαριστώ( πολύ)?|gràcies
  `,
  social: 'hej då|ha det',
  personal: 'vem är du',
  success:
    '(det)? (fungerar|funkar|virker|fungerer) (det)?|(nyt)? (se)? toimii|(už|teď)? (to)? funguje|(most)? (már)? működik|(acum)? funcționează',
  filler: 'nå',
};

export const EUROPEAN: readonly Phrasebook[] = [
  SPANISH,
  PORTUGUESE,
  FRENCH,
  GERMAN,
  ITALIAN,
  DUTCH,
  RUSSIAN_AND_UKRAINIAN,
  POLISH,
  TURKISH,
  OTHERS,
];
