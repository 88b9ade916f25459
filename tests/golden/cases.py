"""The command lines whose output is recorded. `$DATA` stands for the directory of public data files."""

LESSONS = {
    **{f"gates:{gate}": "0,0 0,1 1,0 1,1" for gate in ("or", "and", "nand", "nor", "xor", "xnor")},
    "points": "1,2 -2,0.5 -1/3,4",
    "lines": "111000000 100100100 100010001",
    **{
        f"bits:{variant}": "111111111111111111000 000000000000000000011 101010101010101010101"
        for variant in ("extremes", "fifteen", "ladder", "single")
    },
    "animals": "",
    "digits": "",
}

# These turn the practical preset into that of the first release, whose results must stay reproducible.
FIRST_RELEASE = "--rule gt --test 0.2"

OPTION_CASES = [
    "gates:and --rule ge",
    "gates:and --rule margin --margin 1/2",
    "gates:and --preset textbook --rate 1/3",
    "gates:and --targets bipolar",
    "gates:and --targets bipolar --step sign --rule margin",
    "gates:and --init -0.4,1 --threshold 0.5",
    "gates:and --init ones --bias -3/2 --fixed-bias --rate 0.1",
    "gates:and --init random --seed 7 --order shuffle",
    "gates:and --positive 0 --offset threshold",
    "gates:xor --products",
    "gates:xor --degree 2",
    "gates:xor --degree 3 --gamma 0.5 --keep average",
    "gates:xor --keep pocket",
    "gates:xor --keep average --order shuffle --epochs 9",
    f"points --preset practical {FIRST_RELEASE}",
    "points --scale standard --rule ge",
    "animals --multiclass ovr",
    "animals --rule margin --margin 2 --keep average",
    "animals --rule ge --init random --seed 3",
    "animals --degree 2 --multiclass ovr",
    "lines --order shuffle --seed 5 --test 25%",
    "mixed.csv",
    f"mixed.csv --preset practical {FIRST_RELEASE}",
    "mixed.csv --products --scale standard --keep pocket --epochs 12",
    "mixed.csv --degree 2 --scale standard --epochs 12",
]

DATA_FILES = [
    "iris.data",
    "Iris.csv",
    "sonar.all-data",
    "wine.data",
    "breast-cancer-wisconsin.data",
    "seeds_dataset.txt",
    "agaricus-lepiota.data",
    "winequality-red.csv",
    "penguins.csv",
    "titanic.csv",
    "iris_semicolon_decimal_comma.csv",
    "iris_training.txt",
    "Raisin_Dataset.xlsx",
    "weather.nominal.arff",
    "sparse.arff",
    "heart_scale",
    "hw1_15_train.dat",
    "testimages --labels $DATA/testlabels",
    "mnist_train_100.csv",
    "tables/adult-train.csv",
    "tables/ecoli.csv",
    "tables/haberman.csv",
    "tables/mammography.csv",
    "tables/oil-spill.csv",
    "tables/phoneme.csv",
]

DATA_OPTION_CASES = [
    "iris.data --preset textbook --epochs 30",
    "iris.data --multiclass ovr --keep pocket --test 0.2",
    "iris.data --classes Iris-setosa,Iris-virginica --preset textbook --rate 0.1",
    "iris.data --test $DATA/iris_training.txt --rule gt",
    f"penguins.csv --label sex --products {FIRST_RELEASE}",
    "penguins.csv --features bill_length_mm,island --keep last --test 0.2",
    f"sonar.all-data --degree 3 {FIRST_RELEASE}",
    "wine.data --rule margin --margin 1 --scale standard --seed 4 --test 0.2",
    "heart_scale --targets bipolar --rule ge --keep average --test 0.2",
    "hw1_15_train.dat --preset textbook --rule margin",
    f"mnist_train_100.csv --degree 2 {FIRST_RELEASE}",
]

# The contents of mixed.csv: a category column, an identifier and a missing value.
MIXED_CSV = """\
id,colour,size,weight,class
1,red,1,0.25,berry
2,green,8,30,melon
3,red,,0.5,berry
4,green,9,42.5,melon
5,blue,0.5,0.125,berry
6,yellow,7,28,melon
7,yellow,3,4,lemon
8,green,2.5,3.5,lemon
9,yellow,3.5,5,lemon
10,blue,0.75,0.2,berry
"""


def _list_lesson_commands():
    for lesson, inputs in LESSONS.items():
        yield from (f"inspect {lesson}", f"inspect {lesson} --json", f"train {lesson} --json")
        # Refining checks all 2**21 inputs in each round, so it is recorded once per variant.
        if lesson.startswith("bits:"):
            continue
        yield f"train {lesson}"
        if inputs:
            yield f"predict {lesson} {inputs} --json"
        if lesson != "digits":
            yield f"train {lesson} --epochs 3 --trace trace.csv"
            yield f"check {lesson} --json"
    for lesson in ("bits:extremes", "bits:ladder"):
        train = f"train {lesson} --no-refine --save model.perceptron"
        yield f"{train} && predict model.perceptron {LESSONS[lesson]} --json"
    yield "train bits:single --epochs 2 --trace trace.csv"
    yield from ("check bits:extremes --json", "check bits:single --json")


def _list_option_commands():
    for arguments in OPTION_CASES:
        yield f"train {arguments} --json"
        for suffix in ("csv", "md", "tex"):
            yield f"train {arguments} --epochs 3 --trace trace.{suffix}"
    yield from ("inspect mixed.csv", "inspect mixed.csv --json", "check gates:xor", "check gates:and")
    for options in ("", " --products", " --degree 2 --scale standard", " --multiclass ovr --keep average"):
        train = f"train mixed.csv{options} --epochs 12 --save model.perceptron"
        yield f"{train} && predict model.perceptron red,1,0.5 green,?,30 purple,3,4 --json"
        yield f"{train} && predict model.perceptron --file mixed.csv"


def _get_release_options(name):
    """A small file starts on the textbook preset, which needs no option."""
    return "" if name.endswith(".arff") else f" {FIRST_RELEASE}"


def _list_data_commands():
    for name in DATA_FILES:
        source = f"$DATA/{name}"
        yield f"inspect {source} --json"
        train = f"train {source}{_get_release_options(name)}"
        yield f"{train} --json"
        if "adult" not in name:
            yield f"{train} --save model.perceptron && predict model.perceptron --file {source}"
    for arguments in DATA_OPTION_CASES:
        yield f"train $DATA/{arguments} --json"
    for name in ("iris.data", "penguins.csv", "weather.nominal.arff", "hw1_15_train.dat"):
        yield f"inspect $DATA/{name}"
        yield f"train $DATA/{name}{_get_release_options(name)} --epochs 2 --trace trace.csv"
        yield f"check $DATA/{name} --json"


# Each key is the stem of a file in recorded/.
COMMANDS = {
    "lessons": list(_list_lesson_commands()),
    "options": list(_list_option_commands()),
    "data": list(_list_data_commands()),
}
