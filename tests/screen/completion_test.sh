# Tab in the real shells.
. "$SOURCE/tests/screen/lib.sh"
command -v bash >/dev/null && command -v zsh >/dev/null || exit 77

export PATH="$BUILD:$PATH" HOME="$PWD"
mkdir -p home/logs
touch 'home/my trace.bin' home/lost.txt

# completes TYPED WANTED: the line is then given to printf, so the words show as trawl would get them.
count=0
completes() {
	count=$((count + 1))
	order send "trawl $1<C-a>printf '%s|' <C-e> \$((1000 + $count))<Enter>"
	order see "$((1000 + count))|"
	expect_answer seen
	expect "^trawl\|$2\|$((1000 + count))\|"
}

each_case() {
	completes 'wor<Tab>x' 'workers\|x'
	completes 'top --max-m<Tab>x' 'top\|--max-memory\|x'
	completes 'poi --kind long-p<Tab>' 'poi\|--kind\|long-poll'
	completes 'export --to=s<Tab>' 'export\|--to=svg'
	completes '--set ti<Tab>u<Tab>' '--set\|time=utc'
	completes '--transform dr<Tab>main' '--transform\|drop:main'
	completes 'top my<Tab>' 'top\|my trace.bin'
	completes 'top my\ t<Tab>' 'top\|my trace.bin'
	completes 'top ~/home/los<Tab>' 'top\|/.*/home/lost.txt'
	completes '--base=los<Tab>' '--base=lost.txt'
	completes '--symfs lo<Tab>x' '--symfs\|logs/x'
	completes '--map-source /src=lo<Tab>x' '--map-source\|/src=logs/x'
	order send 'exit<Enter>'
	order end
}

cat >.bashrc <<END
. '$SOURCE/packaging/bash/trawl'
cd home
PS1='\nready: '
END
launch 120x50 bash --noprofile -i
order see ready:
each_case

cat >.zshrc <<END
fpath=('$SOURCE/packaging/zsh' \$fpath)
autoload compinit && compinit -u -D
bindkey -e
cd home
PS1='ready: '
END
launch 120x50 env ZDOTDIR="$PWD" zsh -d -i
order see ready:
each_case
