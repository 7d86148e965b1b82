"""Fetches the model, converts it, and builds its library. Each step is skipped once it is done."""

import argparse
import subprocess
from pathlib import Path

from convert import FORMATS, convert

HUB_NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "model.safetensors", "tokenizer.json")

OPTIONS = argparse.ArgumentParser(add_help=False)
OPTIONS.add_argument("folder", type=Path, help="where to keep what is downloaded and built")
OPTIONS.add_argument("--model", type=Path, help=f"a folder with {', '.join(FILES)}")
OPTIONS.add_argument("--format", choices=FORMATS, default="q8_0")
OPTIONS.add_argument("--context", type=int, default=2048, help="the most tokens to remember")
OPTIONS.add_argument("--backend", choices=("opencl", "gles", "vulkan"), default="opencl")
OPTIONS.add_argument("--classes", default="", help="build only for these, such as cpu,nvidia")


def download(folder: Path) -> Path:
    for name in FILES:
        if not (folder / name).exists():
            from huggingface_hub import hf_hub_download

            print(f"Downloading {name} of {HUB_NAME}...", flush=True)
            try:
                hf_hub_download(HUB_NAME, name, local_dir=folder)
            except Exception as error:  # Its HTTP client has errors of its own.
                raise SystemExit(f"{error}\nOr give --model a folder with the files.") from error
    return folder


def checkpoint(options: argparse.Namespace) -> Path:
    folder = options.model or download(options.folder / "download")
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise SystemExit(f"--model takes a folder with {', '.join(missing)}, which {folder} is not")
    return folder.resolve()


def cmake(*words: object) -> None:
    done = subprocess.run(["cmake", *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)


def everything(options: argparse.Namespace) -> tuple[Path, Path]:
    """The paths of the library and the weights."""
    folder, source = options.folder.resolve(), checkpoint(options)
    weights, record = folder / "model.gguf", folder / "converted.txt"
    wanted = ascii([source, options.format, [(source / name).stat().st_mtime for name in FILES]])
    if not weights.exists() or not record.exists() or record.read_text() != wanted:
        print(f"Converting to {options.format}...", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        record.unlink(missing_ok=True)
        convert(source, weights, options.format)
        record.write_text(wanted)

    print("Building the kernels...", flush=True)
    settings = [f"-DMODEL={weights}", f"-DCONTEXT={options.context}"]
    settings += [f"-DBACKENDS={options.backend}", f"-DCLASSES={options.classes}"]
    cmake("-S", Path(__file__).resolve().parent, "-B", folder / "cmake", *settings)
    cmake("--build", folder / "cmake")
    return folder / "cmake/chat.so", weights
