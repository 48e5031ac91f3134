" Vim compiler file for kval-lint. Copy it to ~/.vim/compiler/.
if exists('current_compiler')
  finish
endif
let current_compiler = 'kval-lint'

CompilerSet makeprg=kval-lint\ --verbose
" Indented lines quote the user's files, so they are dropped first. kval-lint
" counts characters, which %v follows more closely than the bytes of %c.
CompilerSet errorformat=%-G\ %.%#,%f:%l:%v:\ %t%*[a-z]:\ %m,%-G%.%#
