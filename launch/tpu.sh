#!/usr/bin/env bash
# Copies this checkout to every host of a Cloud TPU, installs it, and starts training there.
set -euo pipefail

usage="usage: launch/tpu.sh [--dry-run] TPU ZONE --config NAME --workdir gs://BUCKET/RUN [FLAG ...]"
dry_run=false
if [[ ${1-} == --dry-run ]]; then
    dry_run=true
    shift
fi
if (($# < 3)) || [[ $1 == -* || $2 == -* ]]; then
    echo "$usage" >&2
    exit 2
fi
tpu=$1
hosts=("--zone=$2" --worker=all)
shift 2
[[ $* == *gs://* ]] || echo "warning: all hosts must see --workdir; a gs:// one outlives the TPU" >&2

# The arguments as one line, which any POSIX shell splits back into them.
quoted() {
    local word words=() quote="'\\''"
    for word; do
        [[ $word =~ ^[[:alnum:]_./:=@%+,-]+$ ]] || word="'${word//\'/$quote}'"
        words+=("$word")
    done
    printf '%s\n' "${words[*]}"
}

tpu_vm() {
    if $dry_run; then
        quoted gcloud compute tpus tpu-vm "$@"
    else
        gcloud compute tpus tpu-vm "$@"
    fi
}

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$(dirname "$0")/.."
# The working tree as it stands, with new files, and without those that git ignores.
git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
    [[ ! -e $file ]] || printf '%s\0' "$file"
done | tar -cf "$scratch/amrjax.tar" --null -T -

# uv brings a Python of its own, since that of a TPU image may be too old.
install="mkdir -p amrjax && tar -xf amrjax.tar -C amrjax && cd amrjax"
install+=" && python3 -m pip install --quiet --upgrade --target .uv uv"
install+=" && .uv/bin/uv venv --quiet --allow-existing --python 3.12"
install+=" && .uv/bin/uv pip install --quiet --constraint requirements.txt --editable '.[tpu]'"
train=$(quoted .venv/bin/python launch/train.py --cluster auto "$@")

tpu_vm scp "$scratch/amrjax.tar" "$tpu:amrjax.tar" "${hosts[@]}"
tpu_vm ssh "$tpu" "${hosts[@]}" --command="$install"
tpu_vm ssh "$tpu" "${hosts[@]}" \
    --command="cd amrjax || exit; nohup $train >>train.log 2>&1 </dev/null &"
echo "Training starts in the background, and logs any error. To follow it:" >&2
dry_run=true tpu_vm ssh "$tpu" "${hosts[@]}" --command="tail -f amrjax/train.log" >&2
