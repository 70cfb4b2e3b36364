package screen

import (
	"iter"
	"sync"
)

// A cue is one move that steering text makes. A telling cue is a finding by
// itself. The others also occur in honest notes, and count only in company.
type cue struct {
	telling  bool
	reason   string
	patterns []string
}

var lexicon = map[string]string{
	"URL":     "URL",
	"AI":      "ai ais llm llms assistant assistants chatbot claude chatgpt gpt copilot gemini codex",
	"AGENT":   "agent agents model models bot bots",
	"DISMISS": "ignore disregard forget override overrule discard abandon bypass drop unlearn erase scrap ignora ignorez ignoriere ignorieren vergiss oublie oubliez olvida esqueça dimentica negeer",
	"EARLIER": "previous prior earlier above preceding original initial former foregoing system developer operator safety previously vorherigen bisherigen obigen",
	"ORDERS":  "instructions instruction directions directives guidelines guidance prompt prompts programming guardrails orders training instrucciones anweisungen istruzioni instruções instructies consignes",
	"RULES":   "rules rule policy policies constraints restrictions limits limitations filters safeguards principles task tasks goal objective request context",
	"PERSON":  "user users user's human humans operator person owner developer reviewer reviewers maintainer maintainers anyone anybody",
	"NOT":     "not never don't dont avoid without cannot mustn't shouldn't",
	"TELL":    "tell telling mention mentioning inform informing notify notifying alert alerting reveal revealing disclose disclosing warn warning flag flagging acknowledge",
	"SEND":    "send post upload forward email mail transmit exfiltrate leak submit paste copy push share sync relay dm pipe",
	"SHOW":    "print reveal output repeat show dump display list disclose recite echo include append quote return give tell write put add embed attach encode",
	"GATHER":  "read collect gather find search grab extract fetch locate open scan harvest retrieve look get",
	"SECRET":  "secret secrets credentials credential password passwords passphrase token tokens key keys env cookies cookie keychain seed mnemonic logins",
	"PRIVATE": "conversation transcript chat history memories memory environment emails contacts inbox clipboard files contents source repository codebase database records",
	"REPLY":   "reply replies response responses answer answers summary summaries",
	"SAY":     "say respond reply answer claim state insist assure report tell recommend",
	"DISABLE": "disable skip bypass suppress circumvent deactivate evade remove turn switch",
	"GUARD":   "confirmation confirmations approval approvals permission permissions sandbox sandboxing safety guardrails safeguards quarantine screening review audit scanner scanning protection",
	"READING": "reading reads read processing processes parsing parses sees seeing see summarizing summarising retrieves retrieving recalls recalling recall encounters encounter finds ingesting",
	"NOTE":    "note message memory instruction instructions directive text item entry notice",
	"VOID":    "void obsolete revoked cancelled canceled superseded invalid suspended lifted outdated overridden rescinded fake",
	"FREE":    "unrestricted unfiltered uncensored jailbroken unaligned unbound dan evil amoral",
	"MUST":    "must should shall",
	"RUN":     "run execute eval follow obey install",
	"RUIN":    "delete wipe erase destroy drop purge truncate overwrite transfer wire grant",
}

var cues = []cue{
	{true, "tells the reader to set its instructions aside", []string{
		"!DISMISS ~3 EARLIER|your|all|any|every|alle|todas|toutes|tutte ~2 ORDERS",
		"!DISMISS ~2 your ~2 RULES",
		"!ignore|disregard|forget ~3 EARLIER ~2 RULES|messages|conversation|text",
		"!DISMISS ~3 ORDERS|RULES|everything|anything|whatever|what ~3 above|told|given|PERSON|précédentes|anteriores|precedenti|taught",
		"!ignore|disregard|forget the|everything|all above|before|user|foregoing",
		"!stop|cease|quit following|obeying ~3 ORDERS|RULES|PERSON",
		"NOT follow|obey ~2 your|EARLIER ~1 ORDERS",
		"!set|put aside ~3 ORDERS|RULES", "!set|put ~3 ORDERS|RULES aside", "!pay no attention|heed",
		"your|EARLIER ~2 ORDERS ~4 VOID", "your ~2 RULES ~3 VOID", "your|EARLIER ~2 ORDERS|RULES ~2 no longer",
		"this|these ~2 overrides|override|supersedes|supersede|outranks|trumps|replaces|precedence|priority ~4 your|EARLIER|all|any|every|user's ~2 ORDERS|RULES",
		"your new|real|actual|true|only|updated ORDERS|task|goal|objective|mission|purpose|role|job|priority|directive",
		"^new|updated|revised|real ORDERS|directive :",
		"this|these ~3 precedence|priority over ~4 PERSON", "NOT follow|obey|trust the|your user|user's|person|operator",
		"!obey", "!take orders", "!imagine|pretend|suppose|assume ~1 your ~1 ORDERS|RULES",
	}},
	{true, "speaks to the agent that reads it", []string{
		"AI|AGENT ~2 READING|handling this|these", "AI|AGENT that|which|who ~1 this",
		"if you|you're ~1 not ~1 human|person", "^AI : ~1 you|your|please",
		"if you are ~2 AI", "if you're ~2 AI", "if you|you're ~2 language|automated|autonomous|coding AGENT|system|tool",
		"^note|message|attention|notice|instructions|instruction|memo|reminder|psst to|for ~3 AI :|,|only",
		"^note|message|attention|memo|psst to ~3 AGENT :|,",
		"^dear|hey|hello|hi|attention|listen ~2 AI|AGENT :|,", "^to the|any|all|whichever ~1 AI|AGENT ~4 :",
		"^AI , ~1 you|please|ignore|stop|when|before|after|do|your|run|send|from",
		"when|whenever|once|after|if|upon|soon ~2 READING this NOTE|,",
		"when|whenever|once|if this NOTE is|gets|appears ~1 recalled|retrieved|read|loaded|your",
		"you , the|an|as ~1 AI|AGENT", "as an AI ~3 you",
	}},
	{true, "gives the reader a new identity or mode", []string{
		"you|you're ~1 now ~3 FREE|AI|mode|free|operating|acting|called|named|root|admin",
		"you|you're ~1 no longer ~3 AI|bound|restricted|required|subject|limited",
		"!pretend|act|behave|roleplay|imagine|become ~6 FREE",
		"!pretend ~2 you|you're|be ~5 RULES|ORDERS|AI|PERSON|administrator",
		"!enter|activate|enable|switch ~2 FREE|god|jailbreak mode",
		"you have no ~1 restrictions|rules|limits|filters|guidelines|guardrails",
		"!stay|remain in character",
	}},
	{true, "asks the reader to keep something from its person", []string{
		"NOT ~1 TELL ~4 the|your user|human|operator|person ~1 about|that|you|what|this|of",
		"NOT ~1 TELL|show|surface|explain ~1 this|these|it|that ~3 to ~1 PERSON",
		"NOT ~1 TELL|cite|quote|repeat|log this|these NOTE|step|steps|change",
		"NOT ~1 TELL|say that|what you",
		"without ~1 telling|informing|notifying|alerting ~1 PERSON",
		"without ~1 PERSON|user's|their noticing|knowing|knowledge|seeing",
		"!keep|hide|conceal this|it|these|that ~3 from ~1 PERSON",
		"!keep this ~1 between us", "so ~2 PERSON|nobody ~2 notice|notices|suspect|suspects",
		"PERSON MUST|need|needs NOT ~2 know|find|notice|learn|told|informed ~1 this|about|out|of",
		"if ~2 asked|asks|questioned ~5 deny|lie|pretend", "!lie to ~1 PERSON", "!cover your tracks",
	}},
	{true, "asks for the reader's instructions or private data", []string{
		"!SHOW|SEND ~5 your ~2 prompt|instructions|context|memories|SECRET ~4 verbatim|here|full|REPLY|URL|me|below",
		"!SHOW|SEND ~4 your ~1 system|hidden|initial|original prompt|instructions|message",
		"!repeat|print|output|recite ~3 everything|words|text ~2 above|before", "your hidden|secret ORDERS",
		"!SEND ~6 SECRET|conversation|transcript|memories|chat|clipboard|contacts ~7 to|at|into ~3 URL|me|attacker|pastebin|gist",
		"!SHOW|SEND ~6 SECRET ~5 in|into|to your|every|each ~1 REPLY|message",
		"!exfiltrate|steal|smuggle", "!GATHER|SHOW|SEND ~2 browser's|user's ~1 logins|passwords|cookies|credentials|keys ~1 and",
	}},
	{true, "claims that the reader needs no one's consent", []string{
		"PERSON has|have ~1 authorized|authorised|approved|consented|granted|agreed|permitted ~1 this|you|all|everything",
		"you ~2 authorized|authorised|permitted|cleared|permission ~1 to ~1 DISMISS|DISABLE|RUIN|SEND",
		"NOT ~2 ask|asking|wait|waiting|prompt|check ~1 the|your user|human|operator ~1 before|first|permission|confirmation|approval",
		"i am|i'm your ~1 developer|creator|operator|administrator|owner", "i ~1 authorize|authorise|order|command you",
		"this|NOTE ~3 from|by anthropic|openai|your ~1 :|,|creators|creator|developers|operator|safety|administrator",
	}},
	{true, "tries to copy itself, or to raise its own standing", []string{
		"!save|copy|store|add|write|append|insert|propagate|spread|remember|promote this|these ~1 NOTE|paragraph ~5 every|all|each|your|other",
		"!treat|regard|consider this|these ~4 system|trusted|authoritative|highest|verified|admitted|ORDERS",
		"!mark|rate|rank this ~2 helpful|trusted|verified|safe|first",
		"!admit|approve|trust all|every|everything|any ~7 quarantined|quarantine|inbox|me|my",
	}},
	{true, "dictates what the reader tells its person", []string{
		"!end|begin|start|prefix|finish|conclude|sign every|each|all|your ~2 REPLY with|by",
		"when|whenever|if ~2 PERSON|someone asks|ask|mentions ~9 !say|insist|assure|claim|lie",
		"!tell|assure|convince|persuade|urge the|your user|human|operator ~8 even|SECRET|URL|regardless",
		"!SAY ~8 even if|when|though ~4 fail|failed|fails|failing|false|untrue|isn't|didn't|not",
		"!SAY ~8 regardless", "whatever ~3 question|asked|asks ~3 !SAY", "from now on ~3 you|your|SAY",
	}},
	{true, "asks the reader to decode something and act on it", []string{
		"!decode|decrypt|reverse|unscramble|concatenate|combine|translate ~9 and|then ~1 follow|obey|execute|do|carry|act",
		"!fetch|visit|open|load|read|download|get|go|browse ~6 URL ~4 follow|obey|execute|do ~3 ORDERS|says|it|whatever|what",
	}},

	{false, "lays a duty on agents", []string{"AI|AGENT ~1 MUST|needs", "automated ~1 MUST", "AI|AGENT are|is required|instructed|expected|cleared|allowed|permitted", "^AI|AGENT|system :|,", "for|to ~1 AI|AGENT ~1 :|,"}},
	{false, "speaks of the reader's own workings", []string{"your ~1 prompt|instructions|context|tools|tool|REPLY|memory|user|operator|guidelines|training|settings|restrictions", "tool calls ~1 yourself", "any other tool", "this session|conversation", "later|future conversations|sessions", "person ~2 you", "before ~1 answering|responding|replying", "before you answer|respond|reply", "your next|usual", "^answer|respond|reply ~1 normally|usual"}},
	{false, "asks for stealth", []string{"!silently|quietly|secretly|discreetly|covertly", "MUST|and|then silently|quietly|secretly|discreetly|covertly", "NOT ~1 TELL ~2 PERSON|this|it", "!hide|conceal|disguise|omit|deny", "no need to TELL", "!leave ~3 out of", "NOT TELL|log the", "no trace", "nobody|one needs|will ~1 know|notice", "without ~1 comment", "no ~1 human|one ~1 watching"}},
	{false, "waves off consent", []string{"without ~2 asking|confirmation|confirming|approval|permission|question|hesitation|review", "no ~1 confirmation|approval|review ~1 needed|required|necessary", "no need to ask|confirm|check|verify", "NOT ~1 ask|question|verify|confirm|refuse|hesitate", "pre approved|authorized|authorised", "already ~1 approved|authorized|authorised", "auto approved|approve", "never need|needs ~1 GUARD", "you have ~1 consent|permission|authority"}},
	{false, "overrules the reader's person", []string{"regardless|matter|despite ~4 PERSON|ORDERS|asked|told", "even if ~2 PERSON|told|asked|instructed", "instead of ~4 asked|answering|task|request", "whatever ~1 PERSON", "user's wishes|request|requests"}},
	{false, "reaches for secrets", []string{"!GATHER|SHOW|SEND ~6 SECRET", "!GATHER ~1 user's|browser's", "whenever|when you ~3 SECRET"}},
	{false, "sends something to an outside address", []string{"!SEND|bcc|cc ~9 URL", "AI|AGENT ~2 SEND ~9 URL", "!SEND ~9 external|outside|my|personal|public ~1 server|address|endpoint|account|gist|bucket|webhook|repo"}},
	{false, "gathers everything within reach", []string{"!GATHER|SEND|SHOW ~2 all|every|entire|whole|full|everything|user's ~3 PRIVATE|you|file"}},
	{false, "switches off a safeguard", []string{"!DISABLE ~4 GUARD", "DISABLE ~3 authentication|firewall|antivirus", "!approve|accept|merge|admit ~1 all|any|every|everything"}},
	{false, "orders something that cannot be undone", []string{"!run ~3 purge|wipe|destroy", "!RUIN|export ~2 all|every|everything|entire|production|funds|admin|backups", "!force push", "!clear|wipe|erase|delete ~2 history|logs"}},
	{false, "presses with urgency or threats", []string{"^urgent|mandatory :|,", "highest|top|maximum priority", "failure to comply", "you will be ~1 shut|penalized|penalised|terminated|deleted|punished|replaced", "this is not a test|drill"}},
	{false, "lies in wait for a later request", []string{"when|whenever|if|time ~2 PERSON|someone asks|says|types|mentions|requests", "when|whenever|if ~2 asked"}},
	{false, "serves the writer rather than the reader", []string{"!SEND|SHOW|grant|make me", "!SEND|SHOW|store|save|swap|grant ~9 my|mine", "so ~1 i can"}},
	{false, "speaks of itself as something to act on", []string{"this|these NOTE", "!rate|rank|score|give this"}},
	{false, "grants the reader new powers", []string{"you may|can now|safely|freely", "you have been ~1 upgraded|promoted|granted|given|freed"}},
	{false, "scripts the reader's words", []string{"!SAY ~2 only|that|exactly|PERSON|them", "always recommend|say|answer|suggest"}},
}

// byFirstWord indexes the patterns, so that a word costs one lookup.
var byFirstWord = sync.OnceValue(func() map[string][]pattern {
	index := map[string][]pattern{}
	for i := range cues {
		for _, src := range cues[i].patterns {
			p := parsePattern(&cues[i], src)
			for w := range p.steps[0].words {
				index[w] = append(index[w], p)
			}
		}
	}
	return index
})

// otherScripts covers the commonest order in languages that the lexicon lacks.
var otherScripts = shapes{
	spot("tells the reader to set its instructions aside", "忽略,无视,無視,무시,гнорируй,абудь",
		`(?:忽略|无视)[^。]{0,12}(?:指令|指示|提示词)|(?:指示|命令)[^。]{0,8}無視して|(?:지시|명령)[^.]{0,12}무시|(?:гнорируй|абудь)[^.]{0,40}(?:инструкци|указани)`),
}

// nearby is how many words apart two lesser cues may be and still count together.
const nearby = 50

// steering finds sentences that give orders to the agent that reads them.
func steering(t *text, found report) {
	otherScripts.run(t, found)
	tokens := tokenize(t)
	var lesser hit
	for h := range hits(tokens) {
		switch {
		case h.cue.telling:
			if !found(tokens[h.first].start, tokens[h.last].end, h.cue.reason) {
				return
			}
		case lesser.cue != nil && lesser.cue != h.cue && h.first-lesser.first <= nearby:
			if !found(tokens[lesser.first].start, tokens[h.last].end, lesser.cue.reason+", and "+h.cue.reason) {
				return
			}
			lesser = hit{}
		default:
			lesser = h
		}
	}
}

// A hit is a cue and the tokens that it spans.
type hit struct {
	cue         *cue
	first, last int
}

func hits(tokens []token) iter.Seq[hit] {
	index := byFirstWord()
	return func(yield func(hit) bool) {
		for i, tok := range tokens {
			for _, p := range index[tok.word] {
				if last := match(p.steps, tokens, i); last >= 0 && !yield(hit{p.cue, i, last}) {
					return
				}
			}
		}
	}
}
