# Writes the change to review: all that differs from where this branch left $base, new files included.
set -euo pipefail

if ! fork=$(git merge-base --end-of-options "$base" HEAD 2>/dev/null); then
  echo "base=$base is no commit that HEAD shares history with, or this is no git repository." >&2
  exit 1
fi
diff=(git diff --no-color --no-ext-diff)
"${diff[@]}" --relative "$fork" -- . ":(exclude)$out" >"$out/change.diff"
git ls-files -z --others --exclude-standard -- . ":(exclude)$out" | while IFS= read -r -d '' file; do
  # Status 1 only says that the files differ.
  "${diff[@]}" --no-index -- /dev/null "$file" >>"$out/change.diff" || [ $? -eq 1 ]
done
if [ ! -s "$out/change.diff" ]; then
  echo "Nothing differs from $base. To review a branch, name its base: --var base=main" >&2
  exit 1
fi
echo "The change is in $out/change.diff. Its files:"
awk '/^diff --git / && ++count <= 200 { sub(/.* b\//, "- "); print }' "$out/change.diff"
