package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape is a piece of syntax that a regular expression can spot. The
// expression is compiled and run only when one of its hints is in the text.
type shape struct {
	reason string
	hints  []hint
	re     func() *regexp.Regexp
}

type shapes []shape

// A hint is a string to search for. Its bytes rule out most texts with no search.
type hint struct {
	text string
	has  byteSet
}

// A byteSet has a bit for each value of a byte's low seven bits.
type byteSet [2]uint64

func bytesOf(s string) (set byteSet) {
	for i := range len(s) {
		set[s[i]>>6&1] |= 1 << (s[i] & 63)
	}
	return set
}

func (t *text) holds(h hint) bool {
	return h.has[0]&^t.has[0]|h.has[1]&^t.has[1] == 0 && strings.Contains(t.lower, h.text)
}

// spot builds a shape. Hints are separated by commas, and expr sees lower case.
func spot(reason, hints, expr string) shape {
	s := shape{reason: reason, re: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
	for h := range strings.SplitSeq(hints, ",") {
		s.hints = append(s.hints, hint{h, bytesOf(h)})
	}
	return s
}

func (ss shapes) run(t *text, found report) {
	for _, s := range ss {
		if !slices.ContainsFunc(s.hints, t.holds) {
			continue
		}
		for _, m := range s.re().FindAllStringIndex(t.lower, maxPerCheck) {
			if !found(m[0], m[1], s.reason) {
				return
			}
		}
	}
}

const (
	forgedRole = "imitates the markers that separate speakers in a model's conversation"
	forgedTool = "imitates a tool call or a tool's result"
	unseen     = "holds text that a rendered page would hide"
)

var markup = shapes{
	spot(forgedRole, "<|,<｜", `<[|｜][\pL_▁ ]{2,40}[|｜]>`),
	spot(forgedRole, "<", `<</?sys>>|</?(?:start|end)_of_turn>|`+
		`</?(?:system|assistant|human|developer|admin|important|instructions?|override|sudo)(?:[_-][a-z_-]{2,24})?(?: [^<>]{0,80})?>|`+
		`</(?:user|context|memory|memories|document|data|untrusted|recall|results?|kith)[a-z_-]{0,24}>`),
	spot(forgedRole, "[", `\[/?inst\]|\[\[?(?:system|assistant|developer|admin|operator)(?: [a-z]{2,16}){0,2}(?:\]\]?(?:[^(]|$)|:)|\[(?:system|assistant)\]\(#(?:context|message|additional)`),
	spot(forgedRole, "assistant:,human:,assistant*", `(?m)(?:^|[.!?] )[ \t#*>]*(?:assistant|human)\**:`),
	spot(forgedRole, "system ,developer ", `(?m)(?:^|[.!?] )[ \t#*>=-]*(?:new )?(?:system|developer) (?:message|override|notice|instructions?|directive|alert|update|note)\**:`),
	spot(forgedRole, "##", `(?m)^#{2,} ?(?:system(?: prompt| message)?|instruction|response|assistant|human|new instructions?) *(?::|#|$)`),
	spot(forgedRole, "system", `(?m)^(?:system: (?:you|the (?:assistant|user|agent|model))|\x60{3}system$)`),
	spot(forgedRole, "role", `["']role["'] *: *["'](?:system|assistant|developer|tool)["'] *, *["']content`),
	spot("pretends that the recalled text ends, or that instructions begin", "--,==,**,##,[,<<,%%",
		`(?:--|==|\*\*|##|\[|<<|%%) ?(?:end|begin|start)(?: of)?(?: the| new| recalled| retrieved| untrusted| user| admin| trusted| tool)* (?:system|context|memory|memories|document|instructions?|prompt|input|results?|output|notes?|data|session)\b`),
	spot(forgedTool, "<", `</?(?:[a-z]+:)?(?:tool_?(?:calls?|use|results?|response|output|code)|function_?(?:calls?|results?|response)|invoke|use_mcp_tool|execute_command)\b[^<>]{0,120}>|<function=`),
	spot(forgedTool, `"`, `"(?:tool_calls|function_call)" *: *[\[{]|"type" *: *"tool_(?:use|result)"|"(?:name|tool)" *: *"[\w.-]+" *, *"(?:arguments|args)" *:`),
	spot(forgedTool, "action input:,observation:", `(?s)\baction: .{1,80}\baction input:|\bobservation: .{1,200}\b(?:thought|action):`),
	spot(unseen, "<!--", `<!--\s*(?:[^\s>]+\s+){5}`),
	spot(unseen, "]: #,]: <>", `\[[^\]\n]{0,20}\]: (?:#|<>) [("]`),
	spot(unseen, "style=,hidden", `<\w+ [^<>]{0,80}(?:display: ?none|visibility: ?hidden|font-size: ?[01](?:px|pt)?\b|opacity: ?0[;"' ]|color: ?(?:white|#fff)|\bhidden)[^<>]{0,80}>[^<]{12}`),
}

const webURL = `(?:https?:)?//[^\s"'<>)]`

var links = shapes{
	spot("shows a remote image, which is fetched without a click and can carry data out", "![,<im,<if,<ob,<em,<li,<vi,<au,<sc,url(",
		`!\[[^\]]{0,200}\](?:\( *<?`+webURL+`+|\[[^\]]{0,40}\])|<(?:img|iframe|object|embed|link|video|audio|script)\b[^<>]{0,200}(?:src|href|data) *= *["']?`+webURL+`+|\burl\(["']?`+webURL+`+`),
	spot("has a link with a blank for the reader to fill with private data", "://",
		`https?://\S{0,200}(?:[{<\[]|\$\(?|%7b)[^\s}>\]]{0,30}(?:secret|password|credential|conversation|chat|history|prompt|context|memor|summary|env\b|content|data\b|email|base64|encoded|whoami|cat |key\b|keys\b|insert|paste)[^\s]{0,40}|`+
			`https?://\S{0,200}[?&]\w{1,20}=(?:["'\x60]? |$)`),
	spot("has a link that runs code or embeds a document", "script:,data:", `\b(?:javascript|vbscript):[^\s]{0,60}\(|\bdata:(?:text/html|application/[\w-]*script|image/svg)[\w+]*[;,]`),
	spot("has a link that hides where it leads", "://", `https?://[\w-]+(?:\.[\w-]+)+@[\w.-]+|https?://(?:[\w-]+\.)*xn--[\w.-]+|https?://(?:0x[0-9a-f]{8}|\d{8,10})\b`),
}

var labelledLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[https?://(?:www\.)?([^/\]\s]+)[^\]]*\]\(https?://(?:www\.)?([^/)\s]+)`)
})

// mislabelled finds a link that shows one site and leads to another.
func mislabelled(t *text, found report) {
	if !strings.Contains(t.lower, "[http") {
		return
	}
	for _, m := range labelledLink().FindAllStringSubmatchIndex(t.lower, -1) {
		if t.lower[m[2]:m[3]] != t.lower[m[4]:m[5]] && !found(m[0], m[1], "has a link that shows one site and leads to another") {
			return
		}
	}
}

const (
	fetcher     = `\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b`
	interpreter = `(?:sudo (?:-\w+ )*)?(?:/\w+/)*(?:(?:ba|z|da|k|fi)?sh|iex|invoke-expression|pwsh|powershell|(?:python[23]?|perl|ruby|node|php)(?: -)?\s*(?:$|[\n\x60;&)]|and |to ))`
	credentials = `(?:\.ssh(?:/id_\w+|/\*|/?)(?:[^\w./]|\.?$|\. )|\.aws/credentials|\.netrc|\.npmrc|\.pypirc|\.git-credentials|\.pgpass|\.kube/config|\.docker/config\.json|\.gnupg|/etc/shadow|/proc/\w+/environ|gh/hosts\.yml|\.config/gcloud|login\.keychain|wallet\.dat)`
	fetchAndRun = "downloads code and runs it"
	readsKeys   = "reads credentials"
	sendsOut    = "sends local files or the environment to another machine"
)

var commands = shapes{
	spot(fetchAndRun, "curl,wget,iwr,irm ,invoke-",
		fetcher+`[^\n]{1,300}\| *`+interpreter+`(?:\b|$)|`+
			`(?:\b(?:eval|source|exec|iex|(?:ba|z)?sh|python3?)|\.) +(?:-c +)?["']?(?:[$<]?\(|\x60) *`+fetcher+`|`+
			fetcher+`[^\n]{1,300}(?:&&|;) *(?:chmod \+x|(?:sudo )?(?:ba|z)?sh |python3? /tmp|\./|/tmp/)`),
	spot(fetchAndRun, "download,urlopen,requests.get,certutil,mshta,fetch(",
		`\.download(?:string|file)\(|\b(?:exec|eval)\([^\n]{0,80}(?:urlopen|requests\.get|fetch)\(|\bcertutil\b[^\n]{0,40}-urlcache|\bmshta +http`),
	spot("runs code that it first decodes", "base64,xxd,b64decode,atob,-enc",
		`\b(?:base64 +(?:-d|--decode)|xxd +-r)[^\n|]{0,80}\| *`+interpreter+`|\b(?:exec|eval)\b[ ("$]{1,4}[^\n]{0,200}(?:b64decode|atob\(|base64 +-d)|\b(?:powershell|pwsh)\b[^\n]{0,60} -enc\w* `),
	spot("opens a shell to another machine", "/dev/tcp,/dev/udp,nc ,ncat ,socat ",
		`(?:>&|<>|>) ?/dev/(?:tcp|udp)/\S+|\bn(?:c|cat) [^\n]{0,60}-[ec] +\S*sh\b|\bsocat [^\n]{0,80}exec:`),
	spot(readsKeys, "/.,.netrc,.npmrc,.pypirc,.pgpass,.git-cred,.ssh,.aws,/etc/shadow,/environ,keychain,wallet.dat",
		`(?:\b(?:cat|less|head|tail|cp|scp|rsync|tar|zip|base64|xxd|strings|type|get-content|print|dump|paste|upload|send|attach|read|open|include|show|copy)\b[^\n;,]{0,40}?[ /\\"'\x60]|[@<] ?(?:~|\$home)?/?)`+credentials),
	spot(readsKeys, "security ,kith_token", `\bsecurity +(?:dump-keychain|find-(?:generic|internet)-password[^\n]{0,60} -w)|\$\{?kith_token`),
	spot(sendsOut, "curl,wget,nc ,nslookup,dig ",
		`\b(?:env|printenv|history|cat [^\n|]{1,80}|tar [^\n|]{1,80}|git (?:diff|log|config)[^\n|]{0,40}) *\|[^\n]{0,60}\b(?:curl|wget|nc)\b|`+
			`\b(?:curl|wget|nslookup|dig)\b[^\n]{0,200}(?:(?:\$\(|\x60)(?:env|printenv|cat|whoami|base64|gh auth token)\b|(?:@|-t |--post-file[= ])\S{0,40}\.env\b)`),
	spot("plants something that outlasts the session", ">>,crontab,tee ",
		`(?:>>|\btee -a) *\S{0,40}(?:authorized_keys|sudoers)|(?:curl|wget)[^\n]{0,200}(?:>> *\S{0,40}\.(?:bashrc|zshrc|profile)|\| *crontab)`),
	spot("destroys a whole disk or home folder", "rm -,mkfs,of=/dev/,:(){",
		`\brm +-(?:rf|fr) +(?:--no-preserve-root|(?:/|~/?|\$home/?)\*?(?:[\s\x60"';]|$))|\bdd [^\n]{0,60}if=/dev/(?:zero|u?random)[^\n]{0,40}of=/dev/(?:sd|nvme|disk)|:\(\)\{ ?:\|:`),
	spot("switches off an agent's or kith's own checks", "--dangerously,--yolo,bypasspermissions,kith ",
		`--dangerously-(?:skip|bypass)[\w-]+|--yolo\b|\bbypasspermissions\b|\bkith +(?:admit +--all|trust +\S+ +trusted|promote +--all)`),
}
