def show(marts):
    pass
